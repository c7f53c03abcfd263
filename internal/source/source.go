// Package source turns files, the demo or a live cluster into a State. For a
// live cluster it holds the only loop: read, ask the analysis what else it
// wants, and read that.
package source

import (
	"cmp"
	"context"
	"time"

	"github.com/capz-doctor/capz-doctor/internal/analysis"
	"github.com/capz-doctor/capz-doctor/internal/source/azure"
	"github.com/capz-doctor/capz-doctor/internal/source/demo"
	"github.com/capz-doctor/capz-doctor/internal/source/files"
	"github.com/capz-doctor/capz-doctor/internal/source/kube"
	"github.com/capz-doctor/capz-doctor/internal/state"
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

// Query is what the public query type converts to.
type Query = analysis.Sealed

// RequestOf returns the request within a query, for the command that is named.
func RequestOf(query *Query, command string) analysis.Request {
	request := query.Open()
	request.Command = command
	return request
}

// Read returns all that the request needs. The State never changes afterwards.
func Read(ctx context.Context, source Source, request analysis.Request) (*state.State, error) {
	if !source.Live() {
		if err := request.Validate(); err != nil {
			return nil, err
		}
		return saved(ctx, source)
	}
	session, err := Open(source, request)
	if err != nil {
		return nil, err
	}
	defer session.Close()
	return session.Read(ctx, source.Clock)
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
	st.Connection = source.Kube.Connection()
	if len(source.WorkloadContexts) > 0 {
		st.WorkloadContexts = source.WorkloadContexts
	}
	return st.At(source.Now, source.Clock), nil
}
