package checks

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/capz-doctor/capz-doctor/internal/finding"
	"github.com/capz-doctor/capz-doctor/internal/fleet"
	"github.com/capz-doctor/capz-doctor/internal/release"
	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/internal/words"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

var scaleSetCheck = check{codes: []string{finding.ScaleSetFailed}, pool: checkScaleSet}

func checkScaleSet(r *run, pool *fleet.Pool) {
	op, condition := pool.Operation(), failedCondition(pool.AMP.Status.Conditions)
	writeFailed := op != nil && op.Failed()
	setFailed := pool.ScaleSet != nil && strings.EqualFold(pool.ScaleSet.Properties.ProvisioningState, fleet.Failed)
	recordedFailed := pool.ScaleSet == nil && !pool.Gone && pool.AMP.Status.ProvisioningState == fleet.Failed
	if !writeFailed && !setFailed && !recordedFailed && condition.Type == "" {
		return
	}
	summary := "CAPZ's last request for the scale set failed"
	if setFailed || recordedFailed {
		summary = "the scale set is Failed"
	}
	d := r.cause(pool, r.Add(finding.ScaleSetFailed, report.Error, "%s", summary))
	if setFailed {
		d.Saw("scale set "+pool.ID.ScaleSet, "provisioningState", fleet.Failed, time.Time{})
	}
	if recordedFailed {
		d.Saw(finding.Name(&pool.AMP.Object), "status.provisioningState", fleet.Failed, time.Time{})
	}
	sawCondition(d, &pool.AMP.Object, condition)
	if writeFailed {
		d.Saw("operation "+op.ID, "status", op.Azure.Status, op.Azure.EndTime)
		d.AzureError = finding.Innermost(op.Azure.Error)
	}
	d.AzureError = cmp.Or(d.AzureError, finding.ErrorInText(condition.Message))
	for _, i := range pool.Instances {
		if d.AzureError == nil && i.AzureState() == fleet.Failed {
			d.AzureError = finding.InstanceError(i)
		}
	}
	class := finding.ClassOther
	if d.AzureError != nil {
		class = d.AzureError.Class
		d.Summary += " (" + class + ")"
	} else {
		d.Detail = words.Clip(condition.Message, 300)
	}
	r.adviseOnClass(d, pool, class)
	if r.Installed.Behaviour.TracksDuringOperation == release.No && (writeFailed || condition.Type != "") {
		d.Next += fmt.Sprintf(" While the write fails, it neither creates nor deletes Machines%s.",
			r.fixedIn(func(b release.Behaviour) bool { return b.TracksDuringOperation == release.Yes }))
	}
	if halt := r.halt(pool.Cluster, pool); halt != nil {
		d.Then(report.DoesNotHeal, "CAPZ does not try again until %s.", haltPhrase(halt))
	}
}

// failedCondition returns the condition in which CAPZ reports a failed request, or the zero one.
func failedCondition(conditions state.Conditions) state.Condition {
	for _, conditionType := range []string{"BootstrapSucceeded", "ScaleSetRunning", "ScaleSetModelUpdated", "Ready"} {
		c := conditions.Get(conditionType)
		// Ready only sums the others up, a failed role assignment included.
		aboutScaleSet := conditionType != "Ready" || strings.Contains(c.Message, "scalesets") || len(conditions) == 1
		if c.Status == "False" && aboutScaleSet && (c.Reason == fleet.Failed || strings.HasSuffix(c.Reason, "Failed") && c.Message != "") {
			return c
		}
	}
	return state.Condition{}
}

func (r *run) adviseOnClass(d *finding.Draft, pool *fleet.Pool, class string) {
	d.Then(report.DoesNotHeal, "CAPZ repeats the same request, which fails until the cause is removed.")
	subscription, region := pool.ID.Subscription, pool.Location()
	switch class {
	case finding.ClassQuota:
		d.Look("See which quota is used up.", fleet.Az(subscription, "vm", "list-usage").With("-l", region, "-o", "table")).
			Advise("Raise that quota, lower the replicas or maxSurge, or add a pool in another VM family.")
	case finding.ClassCapacity:
		d.Then(report.MayHeal, "CAPZ keeps trying, and succeeds if capacity frees up.").
			Look("See where the size is offered.", fleet.Az(subscription, "vm", "list-skus").With("-l", region, "--size", pool.AMP.Spec.Template.VMSize, "-o", "table")).
			Advise("Add a pool in another size or zone. If the error names the subnet, free or add addresses.")
	case finding.ClassImage:
		d.Advise("Name an image that exists in %s, or accept its Marketplace terms. Preview the roll with plan-upgrade --with.", region)
	case finding.ClassBootstrap:
		d.Then(report.MayHeal, "CAPZ replaces the Failed instances where it can; new ones fail alike if the fault is in the bootstrap data.").
			Look("Find the Failed instances, and read their boot logs: the extension only reports that cloud-init failed.", pool.AzScaleSet("list-instances").With("-o", "table"))
	case finding.ClassLogin:
		d.Look("Check the cluster's identity: its secret, federation and role.", r.fleet.Kubectl(pool.Namespace, "get", "azureclusteridentity"))
	case finding.ClassThrottling:
		d.Then(report.Heals, "CAPZ backs off and tries again.").
			Advise("The limit is shared by the whole subscription: look for the caller that uses it up, not at this pool.")
	case finding.ClassModelLimit:
		d.Advise("Azure allows only so many models among a scale set's instances. Replace the oldest Machines one at a time; updating all instances at once can restart them all.")
	case finding.ClassRefused:
		d.Advise("Azure does not allow this change on an existing scale set. Revert it, and make a new pool for it.")
	default:
		d.Then(report.MayHeal, "CAPZ tries again whenever the scale set differs from the spec.").
			Look("Read the scale set's activity log.", fleet.Az(subscription, "monitor", "activity-log", "list").With("--resource-id", pool.ID.String(), "--status", "Failed"))
	}
}
