package remedy

import (
	"github.com/capz-doctor/capz-doctor/internal/fleet"
	"github.com/capz-doctor/capz-doctor/internal/state"
)

// PauseGroup stops the controller of a group of any kind.
func PauseGroup(f *fleet.Fleet, g *fleet.Group) Command {
	return Verb(f, "annotate", g.Object, state.AnnotationPaused+"=true", "--overwrite")
}

// ResumeGroup undoes PauseGroup.
func ResumeGroup(f *fleet.Fleet, g *fleet.Group) Command {
	return RemoveAnnotation(f, g.Object, state.AnnotationPaused)
}
