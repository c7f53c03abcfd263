package kube

import (
	"sync"
	"sync/atomic"

	"github.com/capz-doctor/capz-doctor/internal/state"
)

// Preview lets a caller start on Azure while the longest lists are still being paged.
//
// The API server fixes a list's content at its first page. So whatever the
// caller reads after the preview is newer than every object, unless Overtaken.
// A Preview serves one read.
type Preview struct {
	// Show, if set, gets all kinds but Machines and AzureMachinePoolMachines, once
	// the content of those lists is fixed. It must not block, or change the objects.
	Show func(*state.State)

	// awaited counts the lists that are not fixed yet, and unshown holds back those that are.
	awaited, unshown sync.WaitGroup
	overtaken        atomic.Bool
}

// Overtaken reports whether a list had to start again, and so may be newer than the preview.
func (p *Preview) Overtaken() bool { return p.overtaken.Load() }

// perMachine is true for the kinds that have an object for each machine, and so have long lists.
func perMachine(kind state.Kind) bool {
	return kind.Name == state.KindMachine || kind.Name == state.KindAzureMachinePoolMachine || kind.Name == state.KindAzureMachine
}

// follow holds the preview back until a list is fixed or has ended.
func (p *Preview) follow() (fixed, ended func()) {
	p.awaited.Add(1)
	ended = sync.OnceFunc(p.awaited.Done)
	starts := 0
	return func() {
		if starts++; starts > 1 {
			p.overtaken.Store(true)
		}
		ended()
		// The short lists go first, since reading Azure waits for them and takes longest.
		p.unshown.Wait()
	}, ended
}

// expect must come before any list is followed.
func (p *Preview) expect() {
	if p.Show != nil {
		p.unshown.Add(1)
	}
}

func (p *Preview) show(results []result) {
	if p.Show == nil {
		return
	}
	defer p.unshown.Done()
	p.awaited.Wait()
	var st state.State
	addResults(&st, results)
	p.Show(&st)
}
