package planning

import (
	"github.com/capz-doctor/capz-doctor/internal/diagnosis/code"
	"github.com/capz-doctor/capz-doctor/internal/planning/runbook"
	"github.com/capz-doctor/capz-doctor/internal/rules/clusterapi"
	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

// edited reports whether an object is one that the manifests give in a new form.
func (p *planner) edited(o *state.Object) bool {
	if p.editedObjects == nil {
		p.editedObjects = map[*state.Object]bool{}
		for _, edit := range p.Edits {
			p.editedObjects[edit.New.Head()] = edit.Manifest != nil && edit.Differs()
		}
	}
	return p.editedObjects[o]
}

// planChangeSteps records the versions that the change sets, and the rolls that the change is known to bring.
func (p *planner) planChangeSteps() {
	for _, edit := range p.Edits {
		version, path := versionOf(edit.New)
		o := edit.New.Head()
		if version == nil || edit.Old == nil {
			continue
		}
		if today, _ := versionOf(edit.Old); today == nil || !clusterapi.SameVersion(*today, *version) {
			p.Procedure.Versions = append(p.Procedure.Versions, runbook.Version{
				Object: o, Path: path, To: *version, InManifests: edit.Manifest != nil, ByTopology: clusterapi.Owned(o) && o.Kind != state.KindCluster,
			})
		}
	}
	for _, d := range p.Drafts {
		if d.Code == code.ChangeRollsNodes && d.Severity == report.Error && d.Subject.Group != nil {
			p.Procedure.Rolls = append(p.Procedure.Rolls, d.Subject.Group)
		}
	}
}
