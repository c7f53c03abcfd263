package checks

import (
	"cmp"
	"slices"
	"time"

	"github.com/capz-doctor/capz-doctor/internal/diagnosis/code"
	"github.com/capz-doctor/capz-doctor/internal/diagnosis/finding"
	"github.com/capz-doctor/capz-doctor/internal/diagnosis/remedy"
	"github.com/capz-doctor/capz-doctor/internal/fleet"
	"github.com/capz-doctor/capz-doctor/internal/rules/capz"
	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/internal/text"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

// notReadyCheck is the floor for what has not become ready, whatever its status says or leaves out.
var notReadyCheck = check{codes: []string{code.NotReady}, cluster: checkClusterReady, group: checkGroupReady, instance: checkInstanceReady}

// notReady starts a finding. It quotes the deepest condition, or else says what CAPZ only logs.
func (r *run) notReady(severity report.Severity, what string, o *state.Object, since time.Time, why conditionOn, onlyLogged string) *finding.Draft {
	d := r.Add(code.NotReady, severity, "%s is not ready after %s", what, text.Age(r.StuckAfter)).Began(since).
		Saw(finding.Name(o), "status", "not ready", since).
		Then(report.MayHeal, "Nothing times out, so it stays so until the cause is gone.")
	if quote(d, why) {
		return d.Look("Remove the cause that the condition names.", remedy.Describe(r.fleet, why.object)).
			Look("The controller's log has more.", remedy.ControllerLog(r.fleet))
	}
	d.Detail = "No condition of " + finding.Name(o) + " says why."
	return d.Look("In this state CAPZ only logs the cause: "+onlyLogged+".", remedy.ControllerLog(r.fleet))
}

func checkClusterReady(r *run, c *fleet.Cluster) {
	var o *state.Object
	var own, infra []conditionOn
	if c.Infra != nil {
		o, infra = &c.Infra.Object, conditionsOn(&c.Infra.Object, c.Infra.Status.Conditions)
	}
	if c.Object != nil {
		o, own = &c.Object.Object, conditionsOn(&c.Object.Object, c.Object.Status.AllConditions())
	}
	if o == nil {
		return
	}
	switch isBuilt := built(c); {
	case isBuilt && c.Infra != nil:
		r.checkInfraReady(c, infra)
		return
	case isBuilt:
		r.checkLostInfra(c)
		return
	case o.Deleting() || !r.older(o.Metadata.CreationTimestamp, r.StuckAfter):
		return
	}
	var first *fleet.Instance
	var plane []conditionOn
	if g := c.ControlPlane(); g != nil {
		if len(g.Instances) > 0 {
			first = g.Instances[0]
			plane = instanceConditions(first)
		}
		plane = append(plane, groupConditions(g)...)
	}
	d := r.notReady(report.Error, "the cluster", o, o.Metadata.CreationTimestamp, deepest(resourceConditions(c.Resources), infra, plane, own),
		"a missing identity or Secret, a failed sign-in, or an object that the Cluster names and that does not exist").InCluster(c).On(o)
	d.WaitsFor = first
	awaitsReconcile(d, r.clusterHalts(c)...)
}

// checkInfraReady covers a cluster that runs, while CAPZ cannot finish a change to its network or to AKS.
func (r *run) checkInfraReady(c *fleet.Cluster, conditions []conditionOn) {
	if c.Infra.Deleting() {
		return
	}
	ready, allowed := c.Infra.Status.Conditions.Get("Ready"), r.StuckAfter
	if c.Infra.Kind == state.KindManagedControlPlane {
		allowed = r.timeForAKS(c.Groups...)
	}
	if ready.Status == "False" && r.older(ready.LastTransitionTime, allowed) {
		d := r.notReady(report.Warning, "the "+c.Infra.Kind, &c.Infra.Object, ready.LastTransitionTime, deepest(resourceConditions(c.Resources), conditions),
			"a missing identity or Secret, or a failed sign-in").InCluster(c).On(&c.Infra.Object)
		awaitsReconcile(d, r.clusterHalts(c)...)
	}
}

// checkLostInfra covers a cluster that runs, and whose AzureCluster is known only by what the Cluster says of it.
func (r *run) checkLostInfra(c *fleet.Cluster) {
	o, status := &c.Object.Object, &c.Object.Status
	ready, mark := status.Condition("InfrastructureReady"), status.Mark()
	// On the ASO API, the ASO objects tell.
	if len(c.ASOManaged) > 0 || !mark.Marked() && (ready.Status != "False" || !r.older(ready.LastTransitionTime, r.StuckAfter)) {
		return
	}
	if mark.Marked() {
		ready = state.Condition{Type: "failureMessage", Reason: mark.FailureReason, Message: mark.FailureMessage}
	}
	d := r.notReady(report.Warning, "the cluster's infrastructure", o, ready.LastTransitionTime, conditionOn{o, ready}, "").InCluster(c).On(o)
	awaitsReconcile(d, r.clusterHalts(c)...)
}

// timeForAKS is how long a change to AKS may take: an upgrade takes its time for each node.
func (r *run) timeForAKS(groups ...*fleet.Group) time.Duration {
	allowed := r.StuckAfter
	for _, g := range groups {
		allowed += r.StuckAfter * time.Duration(g.RecordedReplicas())
	}
	return allowed
}

// built reports whether anything shows that the cluster has come up.
func built(c *fleet.Cluster) bool {
	joined := false
	c.EachInstance(func(i *fleet.Instance) { joined = joined || i.Joined() })
	status := &state.CoreStatus{}
	if c.Object != nil {
		status = &c.Object.Status
	}
	initialized := status.Condition("ControlPlaneInitialized")
	switch {
	case joined, initialized.Status == "True", status.ControlPlaneReady, status.Initialization.ControlPlaneInitialized:
		return true
	case initialized.Status == "False":
		return false
	case c.Infra != nil && c.Infra.Kind == state.KindManagedControlPlane:
		return c.Infra.Status.Ready || c.Infra.Status.Initialized
	case len(c.ASOManaged) > 0:
		return !slices.ContainsFunc(c.ASOManaged, func(m *state.ASOManaged) bool { return !m.Status.Ready && !m.Status.Initialized })
	}
	return status.Phase == "Provisioned" || status.InfrastructureReady || status.Initialization.InfrastructureProvisioned || c.Infra != nil && c.Infra.Status.Ready
}

// checkGroupReady covers the pools that no count of nodes shows to be in trouble.
func checkGroupReady(r *run, g *fleet.Group) {
	since, allowed := g.Object.Metadata.CreationTimestamp, r.StuckAfter
	switch aks := g.AKS; {
	case g.Pool != nil && g.Pool.HasAMP && !g.Pool.Provisioned() && g.Pool.ScaleSet == nil && g.Shortfall() == 0:
	case aks != nil && len(aks.Resources) == 0 && (aks.Managed != nil && !aks.Managed.Status.Ready || aks.ASOManaged != nil && !aks.ASOManaged.Status.Ready):
		conditions := g.Conditions()
		unready := cmp.Or(conditions.Get("AgentPoolsReady"), conditions.Get("InfrastructureReady"))
		if unready.Status == "True" {
			return
		}
		// An AKS pool is not ready during any change.
		since, allowed = cmp.Or(unready.LastTransitionTime, since), r.timeForAKS(g)
	case g.Pool != nil && g.Pool.HasAMP && !g.Pool.Status().Ready && g.Shortfall() == 0 && g.Pool.Operation() == nil && !g.Rolling():
		ready := g.InfraConditions().Get("Ready")
		if since = ready.LastTransitionTime; ready.Status != "False" || !r.older(g.LastMove(), allowed) {
			return
		}
	default:
		return
	}
	if r.older(since, allowed) {
		d := r.notReady(report.Warning, "the pool", g.Object, since, deepest(groupConditions(g)),
			"a size that one of the pool's zones lacks, missing bootstrap data, or a failed sign-in").OnGroup(g)
		d.WaitsFor = firstOf(g, (*fleet.Instance).Unusable)
		awaitsReconcile(d, r.groupHalts(g)...)
	}
}

// neverReady reports whether a machine that has had its time has never been linked to a Node.
func (r *run) neverReady(i *fleet.Instance) bool {
	if i.NodeRef() != "" || i.Object() == nil || i.Leaving() || !r.older(i.Made(), r.StuckAfter) {
		return false
	}
	if i.Machine == nil || i.Pool != nil {
		infra, status := i.Infra()
		return infra != nil && !status.Ready
	}
	return i.Machine.Status.Phase != "Running"
}

func checkInstanceReady(r *run, i *fleet.Instance) {
	if !r.neverReady(i) {
		return
	}
	onlyLogged := "a size or feature that the region lacks, missing bootstrap data, or a failed sign-in"
	if i.State() == fleet.Succeeded {
		onlyLogged = "a step after the VM fails, such as a role assignment for its identity, which CAPZ must have the right to write"
	}
	infra, _ := i.Infra()
	d := r.notReady(report.Warning, "the machine", cmp.Or(infra, i.Object()), i.Made(), deepest(instanceConditions(i)), onlyLogged).OnInstance(i)
	awaitsReconcile(d, slices.DeleteFunc(slices.Clone(i.Halts), func(h capz.Halt) bool { return h == capz.Frozen && i.Pool == nil })...)
}
