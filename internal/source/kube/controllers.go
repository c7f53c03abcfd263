package kube

import (
	"context"
	"net/http"
	"slices"

	"github.com/capz-doctor/capz-doctor/internal/rules/capz"
	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/internal/state/decode"
)

// Where CAPZ's manifest puts its controller.
const (
	capzNamespace  = "capz-system"
	capzController = "capz-controller-manager"
)

// readControllers lists the providers' Deployments by label, and looks for
// CAPZ's by name if that does not find it.
func (r *Reader) readControllers(ctx context.Context) result {
	objects, listFailed := r.management.list(ctx, listing{Kind: deployments, version: "v1", selector: state.LabelProvider})
	if slices.ContainsFunc(objects.Deployments, isCAPZ) || listFailed != nil && listFailed.status != http.StatusForbidden {
		return listResult(deployments, objects, listFailed)
	}

	byName := listing{Kind: deployments, version: "v1", namespace: capzNamespace}
	controller, failed := r.management.object(ctx, byName, capzController)
	switch {
	case failed == nil:
		var found state.State
		failed = byName.add(decode.NewBuilder(&found), controller)
		objects.Merge(found.Kubernetes)
	case failed.notFound:
		failed = nil
	}
	if listFailed != nil {
		// CAPZ's own Deployment still gives the release, but the others are unread.
		failed = listFailed
	}
	return listResult(deployments, objects, failed)
}

func isCAPZ(d *state.Deployment) bool { return capz.ControllerOf(d) == capz.CAPZController }
