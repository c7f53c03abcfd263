package kube

import (
	"context"
	"slices"

	"github.com/go-json-experiment/json"
	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/capz-doctor/capz-doctor/internal/state"
)

// parallelWorkloads is high because the time goes into waiting for clusters
// that cannot be reached.
const parallelWorkloads = 32

// Workload names a workload cluster and the way into it.
type Workload struct {
	Namespace, Cluster string
	// Context is one of the user's own. Empty means the <cluster>-kubeconfig Secret.
	Context string
}

// Key is "namespace/cluster".
func (w Workload) Key() string { return w.Namespace + "/" + w.Cluster }

// ReadNodes adds the Nodes of each workload cluster to st, with one Read each.
func (r *Reader) ReadNodes(ctx context.Context, st *state.State, workloads []Workload) {
	r.readWorkloads(ctx, st, workloads, state.ReadNodes, func(c *client) result {
		objects, failed := c.list(ctx, listing{Kind: nodes, version: "v1"})
		return listResult(nodes, objects, failed)
	})
}

func (r *Reader) readWorkloads(ctx context.Context, st *state.State, workloads []Workload, subject state.Subject, read func(*client) result) {
	seen := map[string]bool{}
	workloads = slices.DeleteFunc(slices.Clone(workloads), func(w Workload) bool {
		repeated := seen[w.Key()]
		seen[w.Key()] = true
		return repeated
	})
	results := make([]result, len(workloads))
	step := r.progress(len(workloads))
	var running errgroup.Group
	running.SetLimit(parallelWorkloads)
	for i, workload := range workloads {
		running.Go(func() error {
			results[i] = r.readWorkload(ctx, workload, read)
			results[i].read.Subject, results[i].read.Key = subject, workload.Key()
			step()
			return nil
		})
	}
	_ = running.Wait() // failures are in the results
	addResults(st, results)
}

func (r *Reader) readWorkload(ctx context.Context, workload Workload, read func(*client) result) result {
	connect := r.clientFromContext
	if workload.Context == "" {
		connect = r.clientFromSecret
	}
	c, failed := connect(ctx, workload)
	if failed != nil {
		return listResult(secrets, state.Kubernetes{}, failed)
	}
	defer c.close()
	found := read(c)
	for document := range found.objects.All() {
		document.(state.WorkloadDocument).ReadFrom().Cluster = workload.Key()
	}
	return found
}

func (r *Reader) clientFromContext(_ context.Context, workload Workload) (*client, *failure) {
	config, _, err := loadConfig(r.options.Kubeconfig, workload.Context, clientcmd.ConfigOverrides{})
	if err != nil {
		return nil, permanent("%v", err)
	}
	c, err := r.newClient("workload "+workload.Key(), config)
	if err != nil {
		return nil, permanent("cannot use context %q: %v", workload.Context, err)
	}
	return c, nil
}

func (r *Reader) clientFromSecret(ctx context.Context, workload Workload) (*client, *failure) {
	name := workload.Cluster + "-kubeconfig"
	unusable := func(problem string) *failure {
		return permanent("Secret %s/%s %s; use a context of your own with --workload-context", workload.Namespace, name, problem)
	}
	if !isDNSLabel(workload.Namespace) || len(validation.IsDNS1123Subdomain(name)) > 0 {
		return nil, unusable("is not a valid name")
	}
	found, failed := r.management.object(ctx, listing{Kind: secrets, version: "v1", namespace: workload.Namespace}, name)
	switch {
	case failed != nil && failed.notFound:
		return nil, unusable("does not exist")
	case failed != nil:
		failed.why = "Secret " + workload.Namespace + "/" + name + ": " + failed.why
		return nil, failed
	}
	var secret struct {
		Data struct {
			Value []byte `json:"value"`
		} `json:"data"`
	}
	if json.Unmarshal(found.Rest, &secret, lenient) != nil {
		return nil, unusable("holds no valid kubeconfig")
	}
	config, err := untrustedConfig(secret.Data.Value)
	if err != nil {
		return nil, unusable(err.Error())
	}
	c, err := r.newClient("workload "+workload.Key(), config)
	if err != nil {
		return nil, unusable("holds no valid kubeconfig")
	}
	return c, nil
}
