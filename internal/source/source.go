// Package source turns files, the demo or a live cluster into a State. For a
// live cluster it holds the only loop: read, ask the analysis what else it
// wants, and read that.
package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/capz-doctor/capz-doctor/internal/analysis"
	"github.com/capz-doctor/capz-doctor/internal/fleet"
	"github.com/capz-doctor/capz-doctor/internal/source/azure"
	"github.com/capz-doctor/capz-doctor/internal/source/demo"
	"github.com/capz-doctor/capz-doctor/internal/source/files"
	"github.com/capz-doctor/capz-doctor/internal/source/kube"
	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

// Source says where the State comes from: Paths, the demo, or else the live cluster.
type Source struct {
	Paths []string
	Demo  bool
	Files files.Options

	Kube  kube.Options
	Azure azure.Options
	// NoAzure leaves Azure out, even where files hold it.
	NoAzure bool
	// WorkloadContexts maps "cluster" or "namespace/cluster" to a context. ReadNodes uses Secrets for the other clusters.
	WorkloadContexts map[string]string
	ReadNodes        bool

	// Now overrides the State's time if it is set. Clock is the time of a State that has none.
	Now, Clock time.Time

	// Log, if set, gets one redacted line per request.
	Log func(line string)
	// Progress, if set, is told how far the reading of "Kubernetes" or "Azure" has come.
	// Calls of Log and Progress never overlap.
	Progress func(what string, done, total int)
}

// Live reports whether the source is a cluster.
func (s Source) Live() bool { return len(s.Paths) == 0 && !s.Demo }

// Read returns all that the request needs. The State never changes afterwards.
func Read(ctx context.Context, source Source, request analysis.Request) (*state.State, error) {
	if err := request.Validate(); err != nil {
		return nil, err
	}
	if source.Live() {
		return live(ctx, source, request)
	}
	return saved(ctx, source)
}

// Run reads what the request needs, and analyses it.
func Run(ctx context.Context, source Source, request analysis.Request) (*state.State, *report.Report, error) {
	st, err := Read(ctx, source, request)
	if err != nil {
		return nil, nil, err
	}
	r, _, err := analysis.Run(st, request)
	return st, r, err
}

func saved(ctx context.Context, source Source) (st *state.State, err error) {
	if source.Demo {
		st, err = demo.Load(ctx)
	} else {
		st, err = files.Load(ctx, source.Paths, source.Files)
	}
	if err != nil {
		return nil, err
	}
	if source.NoAzure {
		st = st.WithoutAzure()
	}
	// With saved state, contexts only go into the printed commands.
	st.Context = cmp.Or(source.Kube.Context, st.Context)
	st.Kubeconfig = cmp.Or(source.Kube.Kubeconfig, st.Kubeconfig)
	if len(source.WorkloadContexts) > 0 {
		st.WorkloadContexts = source.WorkloadContexts
	}
	return st.At(source.Now, source.Clock), nil
}

func live(ctx context.Context, source Source, request analysis.Request) (*state.State, error) {
	source.Kube.Namespace = request.Scope.Namespace
	source.Kube.Upgrade = request.Plan != nil || request.Command == "snapshot"
	source.connectOutput()
	cluster, err := kube.NewReader(source.Kube)
	if err != nil {
		return nil, err
	}
	var arm *azure.Reader
	if !source.NoAzure {
		if arm, err = azure.NewReader(source.Azure); err != nil {
			return nil, err
		}
		defer arm.Close()
	}
	st := &state.State{Origin: state.OriginLive, Scope: request.Scope, AzureSkipped: source.NoAzure, WorkloadContexts: source.WorkloadContexts}
	st = st.At(source.Now, source.Clock)
	readsNodes := source.ReadNodes || len(source.WorkloadContexts) > 0
	// Nodes must be older than what Azure says, and only the machines tell which pool a name means.
	if source.NoAzure || readsNodes || request.Inspect != nil && request.Inspect.Name != "" {
		err = cluster.Read(ctx, st)
	} else {
		err = readTogether(ctx, cluster, arm, st)
	}
	if err != nil {
		return nil, err
	}
	if readsNodes {
		targets, err := workloads(st, source, request)
		if err != nil {
			return nil, err
		}
		cluster.ReadNodes(ctx, st, targets)
	}
	// A reader records every want, so each pass asks for less, and the loop ends.
	for arm != nil && !errors.Is(ctx.Err(), context.Canceled) {
		// The caller's own analysis will meet the same error, and report it.
		_, wants, _ := analysis.Run(st, request)
		if wants.Len() == 0 {
			break
		}
		// Which images and quotas matter is known only once the resources are.
		if resources := (state.Wants{ScaleSets: wants.ScaleSets, VMs: wants.VMs, Operations: wants.Operations}); resources.Len() > 0 {
			wants = resources
		}
		arm.Read(ctx, st, wants)
	}
	if errors.Is(ctx.Err(), context.Canceled) {
		return nil, ctx.Err()
	}
	return st, nil
}

func workloads(st *state.State, source Source, request analysis.Request) ([]kube.Workload, error) {
	f, err := fleet.Join(st, request.Scope)
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(source.WorkloadContexts)) {
		named := slices.DeleteFunc(slices.Clone(f.Clusters), func(c *fleet.Cluster) bool { return c.Name != name && c.Key() != name })
		switch {
		case len(named) == 0:
			return nil, fmt.Errorf("--workload-context names cluster %q, which is not in scope; write it as CLUSTER=CONTEXT", name)
		case len(named) > 1:
			return nil, fmt.Errorf("--workload-context: several namespaces have a cluster %q; write it as %s=CONTEXT", name, named[0].Key())
		}
	}
	if request.Inspect != nil && request.Inspect.Name != "" {
		// A name that is not known yet may be a Node's, and then every cluster is read.
		_ = f.Focus(request.Inspect.Name)
	}
	var targets []kube.Workload
	for _, c := range f.Clusters {
		named := cmp.Or(source.WorkloadContexts[c.Key()], source.WorkloadContexts[c.Name])
		hasMachines := len(c.Pools)+len(c.Machines) > 0
		if named != "" || source.ReadNodes && hasMachines {
			targets = append(targets, kube.Workload{Namespace: c.Namespace, Cluster: c.Name, Context: named})
		}
	}
	return targets, nil
}
