package checks

import (
	"github.com/capz-doctor/capz-doctor/internal/diagnosis/code"
	"github.com/capz-doctor/capz-doctor/internal/diagnosis/finding"
	"github.com/capz-doctor/capz-doctor/internal/diagnosis/remedy"
	"github.com/capz-doctor/capz-doctor/internal/fleet"
	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

var controllerCheck = check{codes: []string{code.ControllerDown, code.ASODown}, fleet: checkControllers}

func checkControllers(r *run) {
	install := r.fleet.Install
	if install.Down() {
		r.unavailable(code.ControllerDown, report.Error, "the CAPZ controller", install.Controllers[0]).
			Then(report.MayHeal, "Nothing is created, scaled or deleted, and the status of CAPZ objects is not refreshed.")
	}
	if install.ASO != nil && fleet.Unavailable(install.ASO) {
		r.unavailable(code.ASODown, report.Warning, "Azure Service Operator", install.ASO).
			Then(report.MayHeal, "CAPZ waits for it whenever it reconciles a cluster's resource group or network.")
	}
}

func (r *run) unavailable(code string, severity report.Severity, what string, deployment *state.Deployment) *finding.Draft {
	o := &deployment.Object
	d := r.Add(code, severity, "%s has no available replica", what).On(o)
	var available state.Condition
	if deployment.Status != nil {
		available = deployment.Status.Conditions.Get("Available")
	}
	d.Saw(finding.Name(o), "status.availableReplicas", "0", available.LastTransitionTime)
	if replicas := deployment.Spec.Replicas; replicas != nil && *replicas == 0 {
		return d.Do("It is scaled to zero. Scale it up, unless someone stopped it on purpose.",
			remedy.StartDeployment(r.fleet, o), "every pending change starts, rolls included")
	}
	return d.Look("Read the Deployment's events.", remedy.Describe(r.fleet, o)).
		Look("Read its log.", remedy.DeploymentLog(r.fleet, o))
}
