package source

import (
	"context"
	"sync"

	"github.com/capz-doctor/capz-doctor/internal/fleet"
	"github.com/capz-doctor/capz-doctor/internal/source/azure"
	"github.com/capz-doctor/capz-doctor/internal/source/kube"
	"github.com/capz-doctor/capz-doctor/internal/state"
)

// readTogether reads the cluster, and signs in and reads the scale sets while its machines are being paged.
//
// Azure's answers must be newer than the objects: otherwise a machine that was
// made in between would seem to have lost its VM.
func readTogether(ctx context.Context, cluster *kube.Reader, arm *azure.Reader, st *state.State) error {
	armCtx, cancel := context.WithCancel(ctx)
	defer cancel()
	found := &state.State{Scope: st.Scope}
	var reading sync.WaitGroup
	preview := &kube.Preview{Show: func(pools *state.State) {
		pools.Origin, pools.Scope, pools.ObservedAt = st.Origin, st.Scope, st.ObservedAt
		reading.Go(func() { arm.Read(armCtx, found, scaleSetsOf(pools)) })
	}}
	err := cluster.ReadWithPreview(ctx, st, preview)
	if err != nil || preview.Overtaken() {
		cancel()
		reading.Wait()
		return err
	}
	reading.Wait()
	st.Azure, st.Reads = found.Azure, append(st.Reads, found.Reads...)
	return nil
}

func scaleSetsOf(pools *state.State) state.Wants {
	f, err := fleet.Join(pools, pools.Scope)
	if err != nil {
		// The analysis of the whole State will say what is wrong.
		return state.Wants{}
	}
	ledger := fleet.NewLedger(f)
	ledger.NeedPools(false)
	return ledger.Wants
}

// serialiseOutput keeps the two readers from logging, or showing progress, at the same moment.
func (s *Source) serialiseOutput() {
	var mutex sync.Mutex
	for _, log := range []*func(string){&s.Kube.Log, &s.Azure.Log} {
		if write := *log; write != nil {
			*log = func(line string) {
				mutex.Lock()
				defer mutex.Unlock()
				write(line)
			}
		}
	}
	for _, progress := range []*func(int, int){&s.Kube.Progress, &s.Azure.Progress} {
		if show := *progress; show != nil {
			*progress = func(done, total int) {
				mutex.Lock()
				defer mutex.Unlock()
				show(done, total)
			}
		}
	}
}
