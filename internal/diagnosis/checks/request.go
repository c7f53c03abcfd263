package checks

import (
	"cmp"
	"slices"
	"strings"

	"github.com/capz-doctor/capz-doctor/internal/diagnosis/code"
	"github.com/capz-doctor/capz-doctor/internal/diagnosis/finding"
	"github.com/capz-doctor/capz-doctor/internal/diagnosis/remedy"
	"github.com/capz-doctor/capz-doctor/internal/fleet"
	"github.com/capz-doctor/capz-doctor/internal/rules/capz"
	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/internal/text"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

var requestCheck = check{
	codes:   []string{code.RequestFailed},
	cluster: checkClusterRequest, pool: checkPoolRequest, instance: checkInstanceRequest,
}

func checkClusterRequest(r *run, c *fleet.Cluster) {
	if c.Infra == nil || c.Infra.Deleting() {
		return
	}
	if condition := failedRequest(c.Infra.Status.Conditions); condition.Type != "" {
		r.requestFailed(&c.Infra.Object, condition, c, r.clusterHalts(c), "").InCluster(c).On(&c.Infra.Object)
	}
}

// checkPoolRequest covers what a pool needs besides its scale set, such as a role assignment.
func checkPoolRequest(r *run, pool *fleet.Pool) {
	condition := failedRequest(pool.Status().Conditions)
	if condition.Type != "" {
		r.requestFailed(pool.Object, condition, pool.Cluster, pool.Halts, pool.Size()).OnPool(pool)
	}
}

func checkInstanceRequest(r *run, i *fleet.Instance) {
	infra, status := i.Infra()
	if infra == nil {
		return
	}
	condition := failedRequest(status.Conditions)
	// A pool's machine that did not bootstrap is judged by whether it has a Node.
	if condition.Type == "" || i.Pool != nil && condition.Reason == "BootstrapFailed" {
		return
	}
	var size string
	if i.AzureMachine != nil {
		size = i.AzureMachine.Spec.VMSize
	}
	d := r.requestFailed(infra, condition, i.Cluster, i.Halts, size).OnInstance(i)
	if i.Serving() && d.Severity == report.Error {
		d.Severity = report.Warning
	}
	if d.ErrorClass() == finding.ClassBootstrap {
		d.Then(report.DoesNotHeal, "CAPZ neither bootstraps the VM again nor replaces it.")
		lookAt(d, i)
	}
}

func (r *run) requestFailed(o *state.Object, condition state.Condition, c *fleet.Cluster, halts []capz.Halt, size string) *finding.Draft {
	d := r.Add(code.RequestFailed, report.Error, "CAPZ's request to Azure fails")
	sawCondition(d, o, condition)
	d.AzureError = finding.ErrorInText(condition.Message)
	if condition.Reason == namespaceNotAllowed {
		d.AzureError = &report.AzureError{Class: finding.ClassLogin, Message: "the identity's allowedNamespaces leaves out this namespace"}
	}
	class := nameClass(d, condition)
	if d.AzureError == nil || class == finding.ClassThrottling || class == finding.ClassPlatform {
		// A retry usually ends these.
		d.Severity = r.afterGrace(condition.LastTransitionTime)
	}
	if !r.adviseOnClass(d, class, request{c.Namespace, c.Account.Subscription, c.Location, size}) {
		d.Then(report.MayHeal, "CAPZ tries again.").Look("Read the whole reply in the controller's log.", remedy.ControllerLog(r.fleet))
	}
	noRetry(d, halts)
	return d
}

const namespaceNotAllowed = "NamespaceNotAllowedByIdentity"

// failedRequest returns the condition that best tells of a failed request, or the zero one.
func failedRequest(conditions state.Conditions) state.Condition {
	var best state.Condition
	bestRank := 0
	for _, c := range conditions {
		// ScaleSetRunning, and the conditions that sum it up, hold a provisioning state as their reason.
		bare := c.Reason == fleet.Failed && !slices.Contains([]string{"ScaleSetRunning", "Ready", "InfrastructureReady"}, c.Type)
		failed := strings.HasSuffix(c.Reason, fleet.Failed) && c.Message != "" || bare || c.Reason == namespaceNotAllowed
		if c.Status != "False" || !failed || strings.HasPrefix(c.Type, "Node") || strings.HasPrefix(c.Reason, "Node") || strings.HasPrefix(c.Reason, "Drain") {
			continue
		}
		// Ready only repeats one of the others.
		rank := 1
		if c.Type != "Ready" {
			rank++
		}
		if finding.ErrorInText(c.Message) != nil {
			rank += 2
		}
		if rank > bestRank {
			best, bestRank = c, rank
		}
	}
	return best
}

// explainError gives a finding the instance's Azure error: from its instance view, or else as CAPZ recorded it.
func explainError(d *finding.Draft, i *fleet.Instance) {
	d.AzureError = finding.InstanceError(i)
	infra, status := i.Infra()
	if infra == nil {
		return
	}
	condition := failedRequest(status.Conditions)
	sawCondition(d, infra, condition)
	d.AzureError = cmp.Or(d.AzureError, finding.ErrorInText(status.FailureMessage), finding.ErrorInText(condition.Message))
}

// request is where a failed request went. Any part may be unknown.
type request struct{ namespace, subscription, region, size string }

// adviseOnClass says what follows an error of a class, and what cures it. It reports whether it knows the class.
func (r *run) adviseOnClass(d *finding.Draft, class string, to request) bool {
	d.Then(report.DoesNotHeal, "CAPZ repeats the same request, which fails until the cause is removed.")
	switch class {
	case finding.ClassQuota:
		d.Look("See which quota is used up.", remedy.ShowQuota(to.subscription, to.region)).
			Advise("Raise that quota, ask for fewer machines (surge included), or use another VM family.")
	case finding.ClassCapacity:
		d.Then(report.MayHeal, "CAPZ keeps trying, and succeeds if capacity frees up.").
			Look("See where the size is offered.", remedy.ListSizes(to.subscription, to.region, to.size)).
			Advise("Use another size or zone. If the error names the subnet, free or add addresses.")
	case finding.ClassImage:
		d.Advise("Name an image that exists in %s, or accept its Marketplace terms. A new image rolls the nodes: preview that with plan-upgrade --with.",
			cmp.Or(to.region, "the region"))
	case finding.ClassLogin:
		d.Look("Check the cluster's identity: its secret, federation, role and allowed namespaces.", remedy.ListIdentities(r.fleet, to.namespace))
	case finding.ClassThrottling:
		d.Then(report.Heals, "CAPZ backs off and tries again.").
			Advise("The limit is shared by the whole subscription: look for the caller that uses it up.")
	case finding.ClassModelLimit:
		d.Advise("Azure allows only so many models among a scale set's instances. Replace the oldest Machines one at a time; updating all instances at once can restart them all.")
	case finding.ClassRefused:
		d.Advise("Azure, a policy or a lock does not allow this change. Revert it, or make a new pool or machine for it.")
	default:
		return false
	}
	return true
}

// nameClass adds the class of the finding's Azure error to its summary, and returns it.
// With no such error, the condition's own words become the detail.
func nameClass(d *finding.Draft, condition state.Condition) string {
	if d.AzureError == nil {
		d.Detail = text.Clip(condition.Message, 300)
		return finding.ClassOther
	}
	d.Summary += " (" + d.AzureError.Class + ")"
	return d.AzureError.Class
}
