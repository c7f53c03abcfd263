package kube

import (
	"context"
	"net/http"
	"slices"

	"github.com/capz-doctor/capz-doctor/internal/state"
)

// The kinds that are not simply listed.
var (
	identities  = state.KindNamed(state.KindIdentity)
	deployments = state.KindNamed(state.KindDeployment)
	crds        = state.KindNamed(state.KindCRD)
	nodes       = state.KindNamed(state.KindNode)
	secrets     = state.Kind{Name: "Secret", Plural: "secrets"}
)

// kindsWhere returns the rows of the table of kinds that match.
func kindsWhere(match func(state.Kind) bool) []state.Kind {
	return slices.DeleteFunc(slices.Clone(state.Kinds), func(kind state.Kind) bool { return !match(kind) })
}

// readKind lists a custom resource in the best version that serves it.
func (r *Reader) readKind(ctx context.Context, served discovery, kind state.Kind, namespace string) result {
	return r.readListing(ctx, served, listing{Kind: kind, namespace: namespace})
}

// readListing chooses the listing's version.
func (r *Reader) readListing(ctx context.Context, served discovery, l listing) result {
	kind, namespace := l.Kind, l.namespace
	candidates, failed := served.candidates(kind)
	if failed != nil {
		return listResult(kind, state.Kubernetes{}, failed)
	}
	for _, candidate := range candidates {
		l.version = candidate.version
		objects, failed := r.management.list(ctx, l)
		switch {
		case failed == nil:
		case failed.notFound && candidate.certain:
			failed = permanent("the server lists %s as installed, yet answered 404 Not Found; try again", kind.Resource())
		case failed.notFound:
			continue
		case failed.status == http.StatusForbidden && namespace == "" && kind.Use != state.ForInstall:
			failed.why += ", or read one namespace with -n"
		}
		return listResult(kind, objects, failed)
	}
	return kindResult(kind, state.Absent)
}

// readIdentities lists identities in the chosen namespace and in those that its
// clusters refer to, which needs no cluster-wide permission.
func (r *Reader) readIdentities(ctx context.Context, served discovery, earlier []result) result {
	all := r.readKind(ctx, served, identities, r.options.Namespace)
	if r.options.Namespace == "" || all.read.Outcome != state.OK {
		return all
	}
	done := map[string]bool{r.options.Namespace: true}
	for _, result := range earlier {
		for _, cluster := range result.objects.AzureClusters {
			namespace := cluster.Spec.IdentityRef.Namespace
			if done[namespace] || !isNamespace(namespace) {
				continue
			}
			done[namespace] = true
			more := r.readKind(ctx, served, identities, namespace)
			if more.read.Outcome != state.OK {
				return more
			}
			all.objects.Merge(more.objects)
		}
	}
	return all
}
