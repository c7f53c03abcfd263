package checks_test

import (
	"slices"
	"testing"

	"github.com/capz-doctor/capz-doctor/internal/diagnosis/code"
	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/test/support/testfleet"
)

func emptyPool(w *world) {
	for n := range w.members {
		w.noNode(n)
		w.vanish(n)
		w.untrack(n)
	}
	w.amp.Spec.ProviderIDList, w.amp.Status.Replicas = nil, 0
}

var ordinaryLife = map[string]func(*world){
	"nothing": func(*world) {},
	"a ten-minute scale-out": func(w *world) {
		w.operation("InProgress", 10)
		creating, booting, joining, waiting := w.grow(10), w.grow(10), w.grow(10), w.grow(10)
		w.azure(creating, "creating", "starting", 10)
		w.noNode(creating)
		w.untrack(creating)
		w.noNode(booting)
		w.notReady(joining, 1)
		w.taint(waiting)
		w.untrack(waiting)
	},
	"a scale-out from outside": func(w *world) { w.external(); n := w.grow(10); w.taint(n); w.untrack(n) },
	"a scale-in that is draining": func(w *world) {
		*w.mp.Spec.Replicas--
		askToDelete(w, 20)
		w.deleting(1, 20, false)
	},
	"a roll in progress": func(w *world) {
		w.oldImage(1)
		w.oldImage(2)
		w.deleting(1, 3, false)
		w.noNode(w.grow(4))
	},
	"a Spot VM being deleted": func(w *world) {
		w.amp.Spec.Template.SpotVMOptions = &state.SpotOptions{EvictionPolicy: "Delete"}
		w.azure(1, "deleting", "stopped", 2)
		w.notReady(1, 2)
	},
	"a scale-in that CAPZ has not seen yet":    func(w *world) { w.external(); w.vanish(2) },
	"a VM that Azure has just begun to delete": func(w *world) { w.azure(1, "deleting", "running", 0); w.undate(1) },
	"a VM that Azure has just begun to stop":   func(w *world) { w.azure(1, "updating", "deallocating", 0); w.undate(1) },
	"replicas that no controller has seen yet": func(w *world) { *w.mp.Spec.Replicas = 20 },
	"a pool at zero": func(w *world) { emptyPool(w); *w.mp.Spec.Replicas = 0 },
	"a paused cluster": func(w *world) {
		w.standalone(true)
		w.oldImage(1)
		w.operation("", 600)
		w.untrack(w.grow(600))
		w.deleting(2, 600, false)
		*w.mp.Spec.Replicas = 2
		w.pause()
	},
	"an externally scaled pool that keeps older nodes": func(w *world) {
		w.external()
		w.oldImage(1)
		w.members[1].ampm.Status.LatestModelApplied = false
	},
	"a cluster being created": func(w *world) {
		n := w.standalone(true)
		emptyPool(w)
		w.k.Machines = append(w.k.Machines, w.members[n].machine)
		w.dropScaleSet()
		w.read(state.ReadScaleSet, state.Key(scaleSet), state.Absent)
		w.amp.Spec.ProviderID, w.amp.Status = "", state.AzureMachinePool{}.Status
		machine := w.members[n].azureMachine
		machine.Spec.ProviderID, machine.Status.VMState, machine.Metadata.CreationTimestamp = "", "", w.ago(5)
		machine.Status.Conditions = state.Conditions{{Type: "VMRunning", Status: "False", Reason: "WaitingForClusterInfrastructure"}}
		w.k.AzureClusters[0].Status.Conditions = w.failure("NetworkInfrastructureReady", "context deadline exceeded", 1)
	},
	"a cluster being deleted": func(w *world) {
		w.k.Clusters[0].Metadata.DeletionTimestamp, w.amp.Metadata.DeletionTimestamp = w.ago(10), w.ago(10)
		w.deleting(w.standalone(true), 5, true)
		w.notReady(1, 60)
		w.dropScaleSet()
		w.read(state.ReadScaleSet, state.Key(scaleSet), state.Absent)
	},
	"a routine token refresh": func(w *world) {
		w.operation("InProgress", 1)
		w.set.Properties.ProvisioningState = "Updating"
		w.azure(1, "updating", "running", 1)
	},
}

func TestOrdinaryLifeRaisesNoAlarm(t *testing.T) {
	for name, change := range ordinaryLife {
		t.Run(name, func(t *testing.T) {
			eachShape(t, func(t *testing.T, w *world) {
				change(w)
				withoutNodes := *w.State
				withoutNodes.Kubernetes.Nodes = nil
				for view, st := range map[string]*state.State{
					"all": w.State, "no Azure": w.WithoutAzure(), "no Nodes": &withoutNodes, "neither": withoutNodes.WithoutAzure(),
				} {
					if found := alarms(inspect(t, st)); len(found) > 0 {
						t.Errorf("%s:%s", view, lines(found))
					}
				}
			})
		})
	}
}

func TestSettledConformancePoolsRaiseNoAlarm(t *testing.T) {
	for _, name := range []string{"azure-says-not-latest", "mid-roll-external", "replicas-0", "scale-up-pending", "windows-long-name", "zones-same"} {
		if found := alarms(inspect(t, testfleet.Case(t, name))); len(found) > 0 {
			t.Errorf("%s:%s", name, lines(found))
		}
	}
}

func TestUnreadProvesNothing(t *testing.T) {
	shortList := func(w *world) { drop(&w.Azure.VMs, w.members[1].vm); drop(&w.Azure.VMs, w.members[2].vm) }
	azure := []string{code.ScaleSetMissing, code.MachineOrphaned, code.NodeOrphaned, code.FailureMarkStale}
	nodes := []string{code.InstanceNotJoined, code.NodeNotReady}
	for name, c := range map[string]struct {
		change func(*world)
		never  []string
		gap    bool
	}{
		"Azure left out":            {func(w *world) { *w.State = *w.WithoutAzure() }, azure, false},
		"scale set not in the file": {(*world).dropScaleSet, azure, true},
		"scale set forbidden":       {func(w *world) { w.dropScaleSet(); w.read(state.ReadScaleSet, state.Key(scaleSet), state.Failed) }, azure, true},
		"fewer than the capacity":   {shortList, azure, true},
		"fewer while it changes":    {func(w *world) { shortList(w); w.set.Properties.ProvisioningState = "Updating" }, azure, false},
		"a page is missing": {func(w *world) {
			w.vanish(1)
			w.vanish(2)
			w.read(state.ReadInstances, state.Key(scaleSet), state.Failed)
		}, azure, true},
		"Nodes left out":    {func(w *world) { w.k.Nodes = nil }, nodes, false},
		"some Nodes absent": {func(w *world) { drop(&w.k.Nodes, w.members[1].node); drop(&w.k.Nodes, w.members[2].node) }, nodes, false},
		"Nodes unreachable": {func(w *world) { w.noNode(1); w.k.Nodes = nil; w.read(state.ReadNodes, "default/healthy", state.Failed) }, nodes, true},
		"AzureMachinePoolMachines forbidden": {func(w *world) {
			w.k.AzureMachinePoolMachines = nil
			w.read(state.ReadKind, state.KindAzureMachinePoolMachine, state.Failed)
		}, []string{code.MachineOrphaned, code.InstanceUntracked}, true},
	} {
		t.Run(name, func(t *testing.T) {
			eachShape(t, func(t *testing.T, w *world) {
				w.mark(1)
				w.untrack(2)
				c.change(w)
				r := inspect(t, w.State)
				for _, f := range r.Findings {
					if slices.Contains(c.never, f.Code) {
						t.Errorf("got %s", line(f))
					}
				}
				if len(r.Gaps) > 0 != c.gap {
					t.Errorf("gaps: %v", r.Gaps)
				}
			})
		})
	}
}

func TestCauses(t *testing.T) {
	untracked := func(w *world) { w.untrack(w.grow(60)) }
	for name, c := range map[string]struct {
		change          func(*world)
		follower, cause string
	}{
		"pause":           {func(w *world) { untracked(w); w.pause() }, code.InstanceUntracked, code.ReconcilePaused},
		"dead controller": {func(w *world) { w.oldImage(1); w.controllerDown() }, code.RollStalled, code.ControllerDown},
		"frozen pool":     {func(w *world) { w.operation("Succeeded", 60); w.freeze() }, code.OperationStale, code.PoolFrozen},
		"stuck operation": {func(w *world) { untracked(w); w.operation("InProgress", 60) }, code.InstanceBehindOperation, code.OperationStuck},
		"held deletion":   {func(w *world) { askToDelete(w, 50); w.operation("InProgress", 60) }, code.DeleteRequestPending, code.OperationStuck},
		"quota":           {func(w *world) { w.oldImage(1); w.writeFails(noQuota) }, code.RollStalled, code.ScaleSetFailed},
		"failed write":    {func(w *world) { w.operation("Failed", 1) }, code.OperationOpen, code.ScaleSetFailed},
		"absent image": {func(w *world) {
			w.imageIs(state.ImageAbsent)
			w.writeFails(azcore(404, "PlatformImageNotFound", "No such version."))
		}, code.ScaleSetFailed, code.ImageUnavailable},
		"sign-in": {func(w *world) {
			w.writeFails(badSecret)
			w.k.AzureClusters[0].Status.Conditions = w.failure("Ready", badSecret, 5)
		}, code.ScaleSetFailed, code.RequestFailed},
	} {
		t.Run(name, func(t *testing.T) {
			eachShape(t, func(t *testing.T, w *world) {
				c.change(w)
				if r := inspect(t, w.State); one(t, r, c.follower).CausedBy != one(t, r, c.cause).ID {
					t.Errorf("%s does not follow from %s", c.follower, c.cause)
				}
			})
		})
	}
}
