// Package kube reads a live management cluster, and the Nodes of its workload
// clusters, into a State. It sends nothing but GET and records every read.
package kube

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/internal/text"
)

// Options says which cluster to read, and how much of it.
type Options struct {
	// Kubeconfig and Context mean what kubectl's flags of those names mean.
	Kubeconfig, Context string
	// Overrides holds kubectl's other connection flags. Only the timeout also applies to workload clusters.
	Overrides clientcmd.ConfigOverrides
	// Namespace narrows the lists. Empty means all, whatever the context says.
	Namespace string
	// Clusters narrows most lists to the clusters of these names. None means all.
	Clusters []string
	// Change says that proposed manifests will be merged with what is read.
	Change bool
	// Upgrade also reads what only plans need.
	Upgrade bool
	// Log, if set, gets one redacted line per request. Calls never overlap.
	Log func(line string)
	// Progress, if set, is called as each kind or workload cluster is finished.
	// Calls never overlap.
	Progress func(done, total int)
}

// Reader reads one management cluster.
type Reader struct {
	options     Options
	contextName string
	management  *client
	limits      limits
	// callbacks keeps calls of Log and Progress from overlapping.
	callbacks sync.Mutex
}

// NewReader finds the cluster by kubectl's loading rules. It sends no request.
func NewReader(options Options) (*Reader, error) {
	if options.Namespace != "" && !isDNSLabel(options.Namespace) {
		return nil, fmt.Errorf("%q is not a namespace name: use lower-case letters, digits and '-'", options.Namespace)
	}
	timeout, err := clientcmd.ParseTimeout(cmp.Or(options.Overrides.Timeout, "0"))
	if err != nil || timeout < 0 {
		return nil, fmt.Errorf("--request-timeout: %q is not a duration; write it like 30s", options.Overrides.Timeout)
	}
	config, contextName, err := loadConfig(options.Kubeconfig, options.Context, options.Overrides)
	if err != nil {
		return nil, err
	}
	r := &Reader{options: options, contextName: contextName, limits: defaultLimits}
	if timeout > 0 {
		r.limits.answer, r.limits.quickAnswer = timeout, timeout
	}
	if r.management, err = r.newClient("kubernetes", config); err != nil {
		return nil, fmt.Errorf("cannot use the kubeconfig: %s; check it with kubectl cluster-info", text.RedactedLine(err.Error()))
	}
	return r, nil
}

// Read fills st.Kubernetes and records one Read per kind. It returns an error
// only when no Cluster API or CAPZ object could be read at all.
func (r *Reader) Read(ctx context.Context, st *state.State) error {
	return r.ReadWithPreview(ctx, st, &Preview{})
}

// ReadWithPreview is Read, and shows the preview on its way.
func (r *Reader) ReadWithPreview(ctx context.Context, st *state.State, preview *Preview) error {
	st.Context, st.Connection = r.contextName, r.options.Connection()
	if r.options.Kubeconfig != "" {
		st.Kubeconfig = r.options.Kubeconfig
	}
	served, err := discover(ctx, r.management)
	if err != nil {
		return r.nothingRead(ctx, err.Error())
	}
	results := r.readKinds(ctx, served, preview)
	addResults(st, results)
	return r.usable(ctx, results)
}

// Context is the name of the context that is read. It is empty for a pod's own service account.
func (r *Reader) Context() string { return r.contextName }

// Close drops the idle connections.
func (r *Reader) Close() { r.management.close() }

// usable returns an error unless both projects may be installed and at least
// one of their kinds was read.
func (r *Reader) usable(ctx context.Context, results []result) error {
	reads := map[string]state.Read{}
	for _, result := range results {
		reads[result.read.Key] = result.read
	}
	installed := map[string]bool{}
	var anyRead bool
	var firstFailure string
	for _, kind := range kindsWhere(func(kind state.Kind) bool { return kind.Use == state.ForFleet && kind.Group != state.GroupASO }) {
		read := reads[kind.Name]
		installed[kind.Group] = installed[kind.Group] || read.Outcome != state.Absent
		anyRead = anyRead || read.Outcome == state.OK
		if firstFailure == "" {
			firstFailure = read.Why
		}
	}
	const advice = "choose the management cluster with --context or --kubeconfig"
	switch {
	case !installed[state.GroupCore]:
		return fmt.Errorf("%s has no Cluster API installed: %s", r.clusterName(), advice)
	case !installed[state.GroupInfra]:
		return fmt.Errorf("%s has Cluster API but no CAPZ installed: %s", r.clusterName(), advice)
	case !anyRead:
		return r.nothingRead(ctx, firstFailure)
	}
	return nil
}

func (r *Reader) nothingRead(ctx context.Context, why string) error {
	err := fmt.Errorf("could not read %s: %s", r.clusterName(), why)
	if ctx.Err() != nil {
		return cutShortError{err, ctx.Err()}
	}
	return err
}

// cutShortError matches the context's error without printing it.
type cutShortError struct {
	error
	cause error
}

func (e cutShortError) Is(target error) bool { return errors.Is(e.cause, target) }

func (r *Reader) clusterName() string {
	if r.contextName == "" {
		return "the cluster at " + r.management.base.Host
	}
	return fmt.Sprintf("context %q (%s)", r.contextName, r.management.base.Host)
}

// progress returns a function that reports one more of total steps as done.
func (r *Reader) progress(total int) func() {
	done := 0
	return func() {
		if r.options.Progress == nil {
			return
		}
		r.callbacks.Lock()
		defer r.callbacks.Unlock()
		done++
		r.options.Progress(done, total)
	}
}

func (r *Reader) log(parts ...string) {
	if r.options.Log == nil {
		return
	}
	r.callbacks.Lock()
	defer r.callbacks.Unlock()
	r.options.Log(text.RedactedLine(strings.Join(parts, " ")))
}

// isDNSLabel is true for a name that can be one segment of a path.
func isDNSLabel(name string) bool { return len(validation.IsDNS1123Label(name)) == 0 }
