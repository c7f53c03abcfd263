package checks

import (
	"cmp"
	"slices"
	"time"

	"github.com/capz-doctor/capz-doctor/internal/diagnosis/code"
	"github.com/capz-doctor/capz-doctor/internal/diagnosis/finding"
	"github.com/capz-doctor/capz-doctor/internal/diagnosis/remedy"
	"github.com/capz-doctor/capz-doctor/internal/fleet"
	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/internal/text"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

var rolloutCheck = check{codes: []string{code.RolloutStuck}, group: checkRollout, cluster: checkTopology}

// rolloutStalled reports whether a MachineDeployment's or control plane's rollout has stood still for too long.
func (r *run) rolloutStalled(g *fleet.Group) bool {
	if g.Deployment == nil && g.ControlPlane == nil || !r.older(g.LastMove(), r.StuckAfter) {
		return false
	}
	if after := rolloutAfter(g); !after.IsZero() && !after.After(r.fleet.Now) && !r.older(after, r.StuckAfter) {
		return false
	}
	deleting := slices.ContainsFunc(g.Instances, (*fleet.Instance).Leaving)
	// OnDelete waits for a person by design.
	if md := g.Deployment; md != nil && cmp.Or(md.Spec.Rollout.Strategy, md.Spec.Strategy, &state.Strategy{}).Type == "OnDelete" && !deleting {
		return false
	}
	if g.Rolling() {
		return true
	}
	// Older releases record nothing when a new template is missing: they only fail to make its MachineSet.
	missing, _ := r.missingTemplate(g)
	return missing.Name != "" && len(g.MachineSets) > 0 && !slices.ContainsFunc(g.MachineSets, func(set *state.MachineSet) bool {
		spec := set.Spec.Template.Spec
		return spec.InfrastructureRef.Name == missing.Name || spec.Bootstrap.ConfigRef.Name == missing.Name
	})
}

// rolloutAfter is when a scheduled rollout is due to begin.
func rolloutAfter(g *fleet.Group) time.Time {
	if md := g.Deployment; md != nil {
		return cmp.Or(md.Spec.Rollout.After, md.Spec.RolloutAfter)
	}
	return cmp.Or(g.ControlPlane.Spec.Rollout.After, g.ControlPlane.Spec.RolloutAfter)
}

func checkRollout(r *run, g *fleet.Group) {
	if !r.rolloutStalled(g) {
		return
	}
	since := g.LastMove()
	d := r.Add(code.RolloutStuck, report.Error, "rollout stuck").OnGroup(g).Began(since).
		Saw(finding.Name(g.Object), "last progress", "over "+text.Age(r.StuckAfter)+" ago", since)
	if !r.nameBlocker(d, g) {
		d.Summary += ": no blocker shows in its status"
		r.askTheLog(d, g)
	}
	r.dropIfTimed(d)
}

// checkTopology finds a ClusterClass's change that does not reach the groups. Its other reasons to wait are theirs, or a person's.
func checkTopology(r *run, c *fleet.Cluster) {
	if c.Object == nil || c.Paused() || !built(c) {
		return
	}
	reconciled := c.Object.Status.Condition("TopologyReconciled")
	blocker := map[string]string{"ReconcileFailed": "it cannot be reconciled", "LifecycleHookBlocking": "a lifecycle hook blocks it"}[reconciled.Reason]
	if reconciled.Status != "False" || blocker == "" || !r.older(reconciled.LastTransitionTime, r.StuckAfter) {
		return
	}
	d := r.Add(code.RolloutStuck, report.Error, "topology stuck: %s", blocker).InCluster(c).On(&c.Object.Object).Began(reconciled.LastTransitionTime).
		Then(report.DoesNotHeal, "No change to the Cluster or its class reaches the groups until that ends.").
		Look("Remove the cause that the condition names.", remedy.Describe(r.fleet, &c.Object.Object))
	quote(d, conditionOn{&c.Object.Object, reconciled})
}
