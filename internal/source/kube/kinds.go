package kube

import (
	"context"
	"net/http"
	"slices"

	"github.com/capz-doctor/capz-doctor/internal/state"
)

// readKind lists a custom resource in the best version that serves it.
func (r *Reader) readKind(ctx context.Context, served discovery, res Resource, namespace string) result {
	return r.readListing(ctx, served, listing{Resource: res, namespace: namespace})
}

// readListing chooses the listing's version.
func (r *Reader) readListing(ctx context.Context, served discovery, l listing) result {
	res, namespace := l.Resource, l.namespace
	candidates, failed := served.candidates(res)
	if failed != nil {
		return listResult(res, state.Kubernetes{}, failed)
	}
	for _, candidate := range candidates {
		l.version = candidate.version
		objects, failed := r.management.list(ctx, l)
		switch {
		case failed == nil:
		case failed.notFound && candidate.certain:
			failed = lasting("the server lists %s as installed, yet answered 404 Not Found; try again", res.qualifiedName())
		case failed.notFound:
			continue
		case failed.status == http.StatusForbidden && namespace == "" && followsNamespace(res):
			failed.why += ", or read one namespace with -n"
		}
		return listResult(res, objects, failed)
	}
	return kindResult(res, state.Absent)
}

// followsNamespace reports whether Options.Namespace narrows the list of res.
func followsNamespace(res Resource) bool {
	return !slices.ContainsFunc(providerResources, func(provider Resource) bool { return provider.Kind == res.Kind })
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
			merge(&all.objects, more.objects)
		}
	}
	return all
}
