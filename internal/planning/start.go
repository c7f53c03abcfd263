package planning

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/capz-doctor/capz-doctor/internal/fleet"
	"github.com/capz-doctor/capz-doctor/internal/rules/capz"
	"github.com/capz-doctor/capz-doctor/internal/rules/image"
	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

// start is where a pool's replay begins.
type start struct {
	set   capz.ScaleSet
	basis report.Basis
	// pool is the pool as observed, or nil for one that only the proposed change has.
	pool *fleet.Pool
	// uncreated: there is no scale set, so there is nothing to compare or replace.
	uncreated bool
	// open is set where only the Marketplace listing of its day could tell the model's version.
	open image.Choice
	// unknown says why no replay can begin; blind why one cannot show that the nodes stay.
	unknown, blind string
	// assumed is what the basis takes on trust.
	assumed string
}

// olderImage stands for the image of a machine of which only its staleness is known.
var olderImage = image.Deployed{Reference: report.Image{ID: "an older image"}}

func (p *planner) startOf(pool *fleet.Pool) start {
	s := start{pool: pool, basis: report.BasisSpec}
	if pool == nil {
		s.uncreated = true
		return s
	}
	live, inAzure := pool.LiveModel()
	azureExpected := p.observed.HasAzure()
	switch {
	case inAzure:
		s.basis, s.set.Model = report.BasisAzure, live
	case pool.Gone:
		s.basis, s.uncreated = report.BasisAzure, true
		return s
	case pool.ScaleSet != nil:
		s.unknown = "the scale set was read without the image of its model"
	case pool.RecordedImage() != nil:
		deployed, _ := image.Deploy(*pool.RecordedImage())
		s.basis, s.set.Model = report.BasisStatus, pool.WantedModel(deployed)
		s.assumed = "Azure was not read: its size and zones are taken to match the spec."
	default:
		p.modelFromSpec(&s)
		if azureExpected && (pool.Provisioned() || pool.Manifest()) {
			s.blind = "its scale set was not read"
		}
	}
	if !inAzure || !s.addInstances() {
		s.addMachines(p.observed)
	}
	return s
}

func (p *planner) modelFromSpec(s *start) {
	pool := s.pool
	spec := pool.NamedImage()
	s.assumed = "Only the spec was read: the pool is taken to be settled on it."
	if spec == nil {
		choice, err := image.Default(p.Installed.Release, pool.ImageRequest())
		switch {
		case errors.Is(err, image.ErrUnknownRule):
			s.unknown = "today's default image depends on the installed release, which is not known; name it with --from"
		case err != nil:
			s.unknown = fmt.Sprintf("today's image is not known, since %s rejects the pool: %v", p.Installed.Name, err)
		case choice.ListingPrefix != "":
			s.open = choice
		}
		spec = &choice.Spec
	}
	deployed, _ := image.Deploy(*spec)
	s.set.Model = pool.WantedModel(deployed)
}

// addInstances takes the instances from Azure, and reports false if they were not all read.
func (s *start) addInstances() bool {
	pool := s.pool
	if pool.Listing == fleet.Unread {
		return false
	}
	set := capz.ScaleSet{Model: s.set.Model}
	seen := map[*state.VM]bool{}
	for _, i := range byAge(pool.Instances) {
		if i.VM == nil || seen[i.VM] {
			continue
		}
		seen[i.VM] = true
		deployed, known := i.Image()
		switch {
		case i.AzureState() == fleet.Deleting:
		case !known && i.AzureState() == fleet.Creating:
			set.Add(capz.Cohort{Image: set.Model.Image, Count: 1, IDs: []string{i.ID}})
		case !known:
			return false
		default:
			set.Add(capz.Cohort{Image: deployed, Count: 1, IDs: []string{i.ID}})
		}
	}
	if pool.Listing == fleet.Unproven && slices.ContainsFunc(pool.Instances, func(i *fleet.Instance) bool {
		return i.VM == nil && i.AMPM != nil && !i.Leaving()
	}) {
		return false
	}
	if capacity := pool.ScaleSet.SKU.Capacity; capacity != nil {
		set.Add(capz.Cohort{Image: set.Model.Image, Count: min(*capacity, capz.MaxInstances+1) - len(seen), Pending: true})
	}
	s.set = set
	return true
}

// addMachines takes the instances from CAPZ's records of them, or else from the counts.
func (s *start) addMachines(f *fleet.Fleet) {
	pool, model := s.pool, s.set.Model.Image
	// CAPZ's flag says nothing where it is always false, or is about another image than the model's.
	judged := cmp.Or(pool.RecordedImage(), pool.NamedImage())
	flagTells := judged == nil || image.IsLatest(model, *judged)
	count := 0
	for _, i := range byAge(pool.Instances) {
		if i.AMPM == nil || i.RecordedState() == fleet.Deleting {
			continue
		}
		deployed, known := i.Image()
		switch {
		case known:
		case flagTells && i.JudgedStale():
			deployed = olderImage
		default:
			deployed = model
		}
		s.set.Add(capz.Cohort{Image: deployed, Count: 1, IDs: []string{i.ID}})
		count++
	}
	total := count + machinesLeftOut(f, pool)
	switch {
	case s.basis == report.BasisAzure && pool.ScaleSet.SKU.Capacity != nil:
		total = *pool.ScaleSet.SKU.Capacity
	case count == 0 && pool.RecordedCount() > 0:
		total = pool.RecordedCount()
	case count == 0 && (!pool.AMPMsRead || pool.Manifest()):
		total = pool.Replicas()
	}
	s.set.Add(capz.Cohort{Image: model, Count: min(total, capz.MaxInstances+1) - count})

	machinesFailed := f.Read(state.ReadKind, state.KindAzureMachinePoolMachine).Outcome == state.Failed
	switch {
	case s.basis == report.BasisAzure:
		s.blind = "its instances and their images were not all read"
	case total > count && (machinesFailed || f.HasAzure() && !pool.Manifest()):
		s.blind = "neither its instances nor its machines were read"
	case total > count && s.basis == report.BasisStatus:
		s.assumed += " Its machines were not all read, so a roll that is under way may not be seen."
	}
}

// machinesLeftOut counts the machines that files lack, although the pool both lists and wants them.
func machinesLeftOut(f *fleet.Fleet, pool *fleet.Pool) int {
	if f.KindRead(state.KindAzureMachinePoolMachine, false) {
		return 0
	}
	missing := min(pool.RecordedCount(), pool.Replicas())
	for _, i := range pool.Instances {
		if i.AMPM != nil {
			missing--
		}
	}
	return max(missing, 0)
}

// byAge orders instances as CAPZ's delete policy does: by their machines' creation, oldest first.
func byAge(instances []*fleet.Instance) []*fleet.Instance {
	born := func(i *fleet.Instance) time.Time {
		if i.AMPM != nil && !i.AMPM.Metadata.CreationTimestamp.IsZero() {
			return i.AMPM.Metadata.CreationTimestamp
		}
		// An instance with no machine gets one later than all the others.
		return time.Unix(1<<40, 0)
	}
	return slices.SortedStableFunc(slices.Values(instances), func(a, b *fleet.Instance) int {
		return cmp.Or(born(a).Compare(born(b)), a.Created().Compare(b.Created()))
	})
}
