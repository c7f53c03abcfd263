package fleet

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/capz-doctor/capz-doctor/internal/rules/capz"
	"github.com/capz-doctor/capz-doctor/internal/rules/image"
	"github.com/capz-doctor/capz-doctor/internal/rules/release"
	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

// Start is a pool's scale set as a replay begins with it.
type Start struct {
	Set   capz.ScaleSet
	Basis report.Basis
	// Uncreated is true where there is no scale set, and so nothing to compare or replace.
	Uncreated bool
	// Unlisted is set where today's image lacks its version, which came from the Marketplace listing of its day.
	Unlisted image.Choice
	// Incomplete is set where something unread could hide a roll. A replay then cannot show that the nodes stay.
	Incomplete error
	// MachinesAssumed is true where machines that were not read are taken to run the model's image.
	MachinesAssumed bool
}

// ReplayStart builds a pool's scale set from the best evidence: Azure, or else
// the status, or else the spec. It fails where today's image is not known.
func (f *Fleet) ReplayStart(pool *Pool, installed release.Release) (Start, error) {
	s := Start{Basis: report.BasisSpec}
	var err error
	live, inAzure := pool.LiveModel()
	switch {
	case inAzure:
		s.Basis, s.Set.Model = report.BasisAzure, live
	case pool.Gone:
		return Start{Basis: report.BasisAzure, Uncreated: true}, nil
	case pool.ScaleSet != nil:
		err = errors.New("the scale set was read without the image of its model")
	case pool.RecordedImage() != nil:
		s.Basis = report.BasisStatus
		s.Set.Model, _ = pool.Model()
	default:
		err = s.takeModelFromSpec(pool, installed)
		if f.HasAzure() && (pool.Provisioned() || pool.Manifest()) {
			s.Incomplete = errors.New("its scale set was not read")
		}
	}
	if !inAzure || !s.addInstances(pool) {
		s.addMachines(f, pool)
	}
	return s, err
}

func (s *Start) takeModelFromSpec(pool *Pool, installed release.Release) error {
	choice, err := pool.NextImage(installed)
	s.Set.Model = pool.WantedModel(choice.Deployed())
	switch {
	case pool.NamedImage() != nil:
	case image.Rejected(err):
		return fmt.Errorf("today's image is not known, since %s rejects the pool: %w", installed.Version, err)
	case err != nil:
		return errors.New("today's default image depends on the installed release, which is not known; name it with --from")
	case choice.NeedsListing():
		s.Unlisted = choice
	}
	return nil
}

// addInstances takes the instances from Azure, and reports false if they were not all read.
func (s *Start) addInstances(pool *Pool) bool {
	if pool.Listing == Unread {
		return false
	}
	set := capz.ScaleSet{Model: s.Set.Model}
	seen := map[*state.VM]bool{}
	for _, i := range byAge(pool.Instances) {
		if i.VM == nil || seen[i.VM] {
			continue
		}
		seen[i.VM] = true
		deployed, known := i.Image()
		switch {
		case i.AzureState() == Deleting:
		case !known && i.AzureState() == Creating:
			set.Add(capz.Cohort{Image: set.Model.Image, Count: 1, IDs: []string{i.ID}})
		case !known:
			return false
		default:
			set.Add(capz.Cohort{Image: deployed, Count: 1, IDs: []string{i.ID}})
		}
	}
	if pool.Listing == Unproven && slices.ContainsFunc(pool.Instances, func(i *Instance) bool {
		return i.VM == nil && i.AMPM != nil && !i.Leaving()
	}) {
		return false
	}
	if capacity := pool.ScaleSet.SKU.Capacity; capacity != nil {
		set.Add(capz.Cohort{Image: set.Model.Image, Count: min(*capacity, capz.MaxInstances+1) - len(seen), Pending: true})
	}
	s.Set = set
	return true
}

// addMachines takes the instances from CAPZ's records of them, or else from the counts.
func (s *Start) addMachines(f *Fleet, pool *Pool) {
	model := s.Set.Model.Image
	count := 0
	for _, i := range byAge(pool.Instances) {
		if i.AMPM == nil || i.RecordedState() == Deleting {
			continue
		}
		s.Set.Add(capz.Cohort{Image: i.imageUnder(model), Count: 1, IDs: []string{i.ID}})
		count++
	}
	total := count + f.MachinesLeftOut(pool)
	switch {
	case s.Basis == report.BasisAzure && pool.ScaleSet.SKU.Capacity != nil:
		total = *pool.ScaleSet.SKU.Capacity
	case count == 0 && pool.RecordedCount() > 0:
		total = pool.RecordedCount()
	case count == 0 && (!pool.AMPMsRead || pool.Manifest()):
		total = pool.Replicas()
	}
	s.Set.Add(capz.Cohort{Image: model, Count: min(total, capz.MaxInstances+1) - count})

	machinesFailed := f.Read(state.ReadKind, state.KindAzureMachinePoolMachine).Outcome == state.Failed
	switch {
	case s.Basis == report.BasisAzure:
		s.Incomplete = errors.New("its instances and their images were not all read")
	case total > count && (machinesFailed || f.HasAzure() && !pool.Manifest()):
		s.Incomplete = errors.New("neither its instances nor its machines were read")
	default:
		s.MachinesAssumed = total > count
	}
}

// MachinesLeftOut counts the machines that files lack, although the pool both lists and wants them.
func (f *Fleet) MachinesLeftOut(pool *Pool) int {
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
func byAge(instances []*Instance) []*Instance {
	born := func(i *Instance) time.Time {
		if i.AMPM != nil && !i.AMPM.Metadata.CreationTimestamp.IsZero() {
			return i.AMPM.Metadata.CreationTimestamp
		}
		// An instance with no machine gets one later than all the others.
		return time.Unix(1<<40, 0)
	}
	return slices.SortedStableFunc(slices.Values(instances), func(a, b *Instance) int {
		return cmp.Or(born(a).Compare(born(b)), a.Created().Compare(b.Created()))
	})
}
