package source

import (
	"context"
	"sync"

	"github.com/capz-doctor/capz-doctor/internal/fleet"
	"github.com/capz-doctor/capz-doctor/internal/source/kube"
	"github.com/capz-doctor/capz-doctor/internal/state"
)

// readTogether reads the cluster, and signs in and reads the scale sets and VMs while its Machines are being paged.
//
// Azure's answers must be newer than the objects: otherwise a machine that was
// made in between would seem to have lost its VM.
func (s *Session) readTogether(ctx context.Context, st *state.State) error {
	armCtx, cancel := context.WithCancel(ctx)
	defer cancel()
	found := &state.State{Scope: st.Scope}
	var reading sync.WaitGroup
	preview := &kube.Preview{Show: func(early *state.State) {
		early.Origin, early.Scope, early.ObservedAt = st.Origin, st.Scope, st.ObservedAt
		reading.Go(func() { s.arm.Read(armCtx, found, s.resourcesOf(early)) })
	}}
	err := s.cluster.ReadWithPreview(ctx, st, preview)
	if err != nil || preview.Overtaken() {
		cancel()
		reading.Wait()
		return err
	}
	reading.Wait()
	st.Azure, st.Reads = found.Azure, append(st.Reads, found.Reads...)
	return nil
}

// resourcesOf returns the scale sets and VMs that the analysis is sure to ask for.
func (s *Session) resourcesOf(early *state.State) state.Wants {
	f, err := fleet.Join(early, early.Scope)
	if err != nil {
		// The analysis of the whole State will say what is wrong.
		return state.Wants{}
	}
	ledger := fleet.NewLedger(f)
	ledger.NeedPools(false)
	if s.request.Inspect != nil {
		ledger.NeedHealth()
	}
	return state.Wants{ScaleSets: ledger.Wants.ScaleSets, VMs: ledger.Wants.VMs}
}

// connectOutput gives Log and Progress to both readers, which run at the same time.
func (s *Source) connectOutput() {
	var mutex sync.Mutex
	if s.Log != nil {
		s.Kube.Log = func(line string) {
			mutex.Lock()
			defer mutex.Unlock()
			s.Log(line)
		}
		s.Azure.Log = s.Kube.Log
	}
	if s.Progress != nil {
		progress := func(what string) func(done, total int) {
			return func(done, total int) {
				mutex.Lock()
				defer mutex.Unlock()
				s.Progress(what, done, total)
			}
		}
		s.Kube.Progress, s.Azure.Progress = progress("Kubernetes"), progress("Azure")
	}
}
