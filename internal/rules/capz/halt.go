package capz

import "github.com/capz-doctor/capz-doctor/internal/state"

// Halt is a reason why CAPZ does not reconcile an object.
type Halt string

// The reasons, in the order in which they must be dealt with.
const (
	ControllerDown Halt = "the controller is down"
	// Frozen is a failure mark. It does not stop a deletion.
	Frozen        Halt = "a failure mark"
	ClusterPaused Halt = "the cluster's pause"
	ObjectPaused  Halt = "a pause"
	// Unwatched means that the controller's flags exclude the object.
	Unwatched Halt = "the controller's flags"
)

// Pause reports whether someone chose the halt, so that it is no fault.
func (h Halt) Pause() bool { return h == ClusterPaused || h == ObjectPaused || h == Unwatched }

// Reconciled is all that decides whether CAPZ acts on one of its objects.
type Reconciled struct {
	// Object's own annotation pauses it. That of its MachinePool, pool or Cluster does not.
	Object *state.Object
	// Marked is the object's failure mark. A pool's machine goes by its pool's, never its own.
	Marked                                   bool
	ClusterPaused, ControllerDown, Unwatched bool
}

// Halts lists what stops CAPZ from acting on the object.
func (r Reconciled) Halts() []Halt {
	var halts []Halt
	add := func(halt Halt, applies bool) {
		if applies {
			halts = append(halts, halt)
		}
	}
	add(ControllerDown, r.ControllerDown)
	add(Frozen, r.Marked)
	add(ClusterPaused, r.ClusterPaused)
	add(ObjectPaused, r.Object != nil && r.Object.Annotated(state.AnnotationPaused))
	add(Unwatched, r.Unwatched)
	return halts
}

// SetsMarkAgain reports whether every release marks an AzureMachine as failed for this stored condition, without asking Azure again.
func SetsMarkAgain(c state.Condition) bool {
	return c.Type == "VMIdentitiesReady" && c.Status == "False" && c.Reason == "UserAssignedIdentityMissing"
}
