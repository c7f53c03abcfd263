package azure

import (
	"cmp"
	"slices"
	"sync"

	"github.com/capz-doctor/capz-doctor/internal/state"
)

// run gathers the results of one Read.
type run struct {
	reader *Reader
	// narrowed is true when the user asked for only some clusters.
	narrowed bool
	total    int

	mu    sync.Mutex
	done  int
	found state.Azure
	reads []state.Read
	views []viewWant
}

// locked runs a change to the run's results.
func (r *run) locked(change func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change()
}

// record notes how a read ended.
func (r *run) record(subject state.Subject, key string, err error) {
	read := state.Read{Subject: subject, Key: key, Outcome: state.OK}
	if err != nil {
		f := asFailure(err)
		read.Outcome, read.Why, read.Fix, read.Shared = f.outcome(), oneLine(f.why), f.fix, oneLine(f.shared)
		read.Needs = f.needs
	}
	r.locked(func() { r.reads = append(r.reads, read) })
}

// finish records the read that answers a want.
func (r *run) finish(subject state.Subject, key string, err error) {
	r.record(subject, key, err)
	if progress := r.reader.options.Progress; progress != nil {
		r.reader.output.Lock()
		defer r.reader.output.Unlock()
		r.done++
		progress(r.done, r.total)
	}
}

// appendTo sorts the results, so that the order of answers never shows in a snapshot.
func (r *run) appendTo(st *state.State) {
	to := &st.Azure
	to.ScaleSets = merge(to.ScaleSets, r.found.ScaleSets, func(s *state.ScaleSet) string { return s.ID })
	to.VMs = merge(to.VMs, r.found.VMs, func(vm *state.VM) string { return vm.ID })
	to.Operations = merge(to.Operations, r.found.Operations, func(o *state.Operation) string { return o.Name })
	to.Images = merge(to.Images, r.found.Images, func(i *state.ImageFact) string { return i.Key })
	to.Listings = merge(to.Listings, r.found.Listings, func(l *state.Listing) string { return l.Key })
	to.Quotas = merge(to.Quotas, r.found.Quotas, func(q *state.Quota) string { return q.Key })
	slices.SortFunc(r.reads, func(a, b state.Read) int {
		return cmp.Or(cmp.Compare(a.Subject, b.Subject), cmp.Compare(a.Key, b.Key))
	})
	st.Reads = append(st.Reads, r.reads...)
}

// merge appends the documents that held lacks.
func merge[T any](held, found []T, id func(T) string) []T {
	if len(found) == 0 {
		return held
	}
	seen := make(map[string]bool, len(held)+len(found))
	for _, doc := range held {
		seen[state.Key(id(doc))] = true
	}
	slices.SortStableFunc(found, func(a, b T) int { return cmp.Compare(id(a), id(b)) })
	for _, doc := range found {
		if key := state.Key(id(doc)); !seen[key] {
			seen[key] = true
			held = append(held, doc)
		}
	}
	return held
}

type readID struct {
	subject state.Subject
	key     string
}

// unread drops the wants that are repeated or that st has a Read for.
func unread(st *state.State, wants state.Wants) state.Wants {
	seen := make(map[readID]bool, len(st.Reads))
	for _, read := range st.Reads {
		seen[readID{read.Subject, read.Key}] = true
	}
	resourceKey := func(w state.ResourceWant) string { return state.Key(w.ID) }
	return state.Wants{
		ScaleSets:  unseen(seen, state.ReadScaleSet, wants.ScaleSets, resourceKey),
		VMs:        unseen(seen, state.ReadVM, wants.VMs, resourceKey),
		Operations: unseen(seen, state.ReadOperation, wants.Operations, func(w state.OperationWant) string { return state.Key(w.ID) }),
		Images:     unseen(seen, state.ReadImage, wants.Images, state.ImageWant.Key),
		Listings:   unseen(seen, state.ReadListing, wants.Listings, state.ListingWant.Key),
		Quotas:     unseen(seen, state.ReadQuota, wants.Quotas, state.QuotaWant.Key),
	}
}

func unseen[W any](seen map[readID]bool, subject state.Subject, wants []W, key func(W) string) []W {
	var fresh []W
	for _, want := range wants {
		if id := (readID{subject, key(want)}); !seen[id] {
			seen[id] = true
			fresh = append(fresh, want)
		}
	}
	return fresh
}
