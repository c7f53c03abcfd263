package checks

import (
	"strconv"
	"time"

	"github.com/capz-doctor/capz-doctor/internal/diagnosis/code"
	"github.com/capz-doctor/capz-doctor/internal/diagnosis/finding"
	"github.com/capz-doctor/capz-doctor/internal/fleet"
	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

var maxSizeCheck = check{codes: []string{code.AtMaxSize}, group: checkMaxSize}

func checkMaxSize(r *run, g *fleet.Group) {
	holder := g.Owner()
	if holder == nil || g.Manifest() {
		return
	}
	field := "annotation " + state.AnnotationMaxSize
	ceiling, _ := strconv.Atoi(holder.Metadata.Annotations[state.AnnotationMaxSize])
	if aks := g.AKS; aks != nil && aks.Managed != nil && aks.Managed.Spec.Scaling != nil && aks.Managed.Spec.Scaling.MaxSize != nil {
		holder, field, ceiling = g.Object, "spec.scaling.maxSize", *aks.Managed.Spec.Scaling.MaxSize
	}
	if ceiling > 0 && g.Replicas() >= ceiling {
		r.Add(code.AtMaxSize, report.Info, "at its autoscaler's ceiling of %d", ceiling).OnGroup(g).
			Saw(finding.Name(holder), field, strconv.Itoa(ceiling), time.Time{}).
			Then(report.DoesNotHeal, "The autoscaler adds no node to it, so pods that fit nowhere else stay pending.").
			Advise("If pods are pending, raise the ceiling.")
	}
}
