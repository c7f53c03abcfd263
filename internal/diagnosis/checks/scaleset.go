package checks

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/capz-doctor/capz-doctor/internal/diagnosis/code"
	"github.com/capz-doctor/capz-doctor/internal/diagnosis/finding"
	"github.com/capz-doctor/capz-doctor/internal/diagnosis/remedy"
	"github.com/capz-doctor/capz-doctor/internal/fleet"
	"github.com/capz-doctor/capz-doctor/internal/rules/release"
	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

var scaleSetCheck = check{codes: []string{code.ScaleSetFailed}, pool: checkScaleSet, withoutAMP: true}

func checkScaleSet(r *run, pool *fleet.Pool) {
	op := pool.Operation()
	holder, condition := failedWrite(pool)
	writeFailed := op != nil && op.Failed()
	setFailed := pool.ScaleSet != nil && strings.EqualFold(pool.ScaleSet.Properties.ProvisioningState, fleet.Failed)
	// ScaleSetRunning stays false after a recovery until every replica is ready, so any other word comes first.
	running := pool.Status().Conditions.Get("ScaleSetRunning")
	recorded := pool.RecordedState()
	recordedFailed := pool.ScaleSet == nil && !pool.Gone &&
		(recorded == fleet.Failed || recorded == "" && running.Status == "False" && strings.HasSuffix(running.Reason, fleet.Failed))
	if !writeFailed && !setFailed && !recordedFailed && condition.Type == "" {
		return
	}
	summary := "CAPZ's last request for the scale set failed"
	if setFailed || recordedFailed {
		summary = "the scale set is Failed"
	}
	d := r.cause(pool, r.Add(code.ScaleSetFailed, report.Error, "%s", summary))
	switch {
	case setFailed:
		d.Saw("scale set "+pool.ID.ScaleSet, "provisioningState", fleet.Failed, time.Time{})
	case recordedFailed && recorded != "":
		d.Saw(finding.Name(pool.Object), "status.provisioningState", fleet.Failed, time.Time{})
	case recordedFailed && running != condition:
		sawCondition(d, pool.Object, running)
	}
	sawCondition(d, holder, condition)
	if writeFailed {
		d.Saw("operation "+op.ID, "status", op.Azure.Status, op.Azure.EndTime)
		d.AzureError = finding.Innermost(op.Azure.Error)
		if ended := r.has(pool, code.OperationOpen); ended != nil && ended.Cause == nil {
			ended.Cause = d
		}
	}
	d.AzureError = cmp.Or(d.AzureError, finding.ErrorInText(condition.Message))
	for _, i := range pool.Instances {
		if d.AzureError == nil && i.AzureState() == fleet.Failed {
			d.AzureError = finding.InstanceError(i)
		}
	}
	class := nameClass(d, condition)
	r.adviseOnScaleSet(d, pool, class)
	r.blameCluster(d, pool.Cluster)
	if r.Installed.Behaviour.TracksDuringOperation == release.No && (writeFailed || condition.Type != "") {
		d.Next += fmt.Sprintf(" While the write fails, it neither creates nor deletes Machines%s.",
			r.fixedIn(func(b release.Behaviour) bool { return b.TracksDuringOperation == release.Yes }))
	}
	if halt := r.halt(pool.Cluster, pool); halt != nil {
		d.Then(report.DoesNotHeal, "CAPZ does not try again until %s.", haltPhrase(halt))
	}
}

// failedWrite returns the condition in which CAPZ reports a failed request for the scale set, or the zero one.
func failedWrite(pool *fleet.Pool) (*state.Object, state.Condition) {
	holder, conditions := pool.Object, pool.Status().Conditions
	if len(conditions) == 0 {
		// Cluster API mirrors the AzureMachinePool's Ready condition.
		holder, conditions = pool.MachinePool, state.Conditions{pool.MachinePoolStatus().AllConditions().Get("InfrastructureReady")}
	}
	return holder, failedRequest(slices.DeleteFunc(slices.Clone(conditions), func(c state.Condition) bool {
		// A summary may stand for another service, such as a role assignment.
		summary := strings.Contains(strings.ToLower(c.Message), "scaleset") || len(conditions) == 1 && !strings.Contains(c.Message, "roleassignments")
		return c.Type != "BootstrapSucceeded" && !strings.HasPrefix(c.Type, "ScaleSet") && !summary
	}))
}

func (r *run) adviseOnScaleSet(d *finding.Draft, pool *fleet.Pool, class string) {
	switch {
	case r.adviseOnClass(d, class, requestOf(pool)):
	case class == finding.ClassBootstrap:
		d.Then(report.MayHeal, "CAPZ replaces the Failed instances where it can; new ones fail alike if the fault is in the bootstrap data.").
			Look("Find the Failed instances, and read their boot logs: Azure reports only that the guest did not finish.", remedy.ListInstances(pool))
	default:
		d.Then(report.MayHeal, "CAPZ tries again whenever the scale set differs from the spec.").
			Look("Read the scale set's activity log.", remedy.ShowFailures(pool))
	}
}

func requestOf(pool *fleet.Pool) request {
	return request{pool.Namespace, pool.ID.Subscription, pool.Location(), pool.Size()}
}
