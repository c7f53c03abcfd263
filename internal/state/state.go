// Package state holds what was observed, before any interpretation:
// allow-listed documents in their wire shape, where each came from, and the
// record of reads. Snapshots store it, so a JSON key here may be added but
// never renamed or given another meaning.
package state

import "time"

// Origin says where a State was first read from.
type Origin string

// The origins of a State.
const (
	OriginLive  Origin = "live"
	OriginFiles Origin = "files"
	OriginDemo  Origin = "demo"
)

// TimeSource says which clock gave State.ObservedAt.
type TimeSource string

// The sources of a State's time.
const (
	TimeClock    TimeSource = "clock"
	TimeFiles    TimeSource = "files"
	TimeSnapshot TimeSource = "snapshot"
	TimeFlag     TimeSource = "flag"
	TimeDemo     TimeSource = "demo"
)

// State is one observation of a management cluster and its Azure resources.
// The order of its slices carries no meaning, and no document appears twice.
type State struct {
	ObservedAt time.Time  `json:"observedAt"`
	TimeSource TimeSource `json:"timeSource,omitempty"`
	Origin     Origin     `json:"origin"`
	// Context and Kubeconfig let printed commands name the cluster that was read.
	Context    string `json:"context,omitempty"`
	Kubeconfig string `json:"kubeconfig,omitempty"`
	// WorkloadContexts maps "namespace/cluster" or "cluster" to the user's context.
	WorkloadContexts map[string]string `json:"workloadContexts,omitempty"`
	// Scope is what the reading was narrowed to; nothing outside it was read in Azure.
	Scope Scope `json:"scope,omitzero"`
	// AzureSkipped records that Azure was left out on purpose.
	AzureSkipped bool `json:"azureSkipped,omitempty"`

	Kubernetes Kubernetes `json:"kubernetes"`
	Azure      Azure      `json:"azure"`
	Reads      []Read     `json:"reads,omitempty"`

	// Prediction is set by the snapshot command, for verify to hold against.
	Prediction *Prediction `json:"prediction,omitempty"`
	// FromSnapshot is true when the State was opened from a stored snapshot.
	FromSnapshot bool `json:"-"`
}

// Scope narrows a run to some clusters.
type Scope struct {
	Namespace string `json:"namespace,omitempty"`
	Cluster   string `json:"cluster,omitempty"`
	Selector  string `json:"selector,omitempty"`
}

// Source is the place in a file where a document starts. Live documents have none.
type Source struct {
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
}

// Prediction is the plan as it stood when a snapshot was taken.
type Prediction struct {
	Target string          `json:"target,omitempty"`
	Pools  []PredictedPool `json:"pools,omitempty"`
}

// PredictedPool is one pool's part of a Prediction.
type PredictedPool struct {
	Namespace     string   `json:"namespace"`
	Name          string   `json:"name"`
	Verdict       string   `json:"verdict"`
	NodesReplaced *int     `json:"nodesReplaced,omitempty"`
	Instances     []string `json:"instances,omitempty"`
}

// Sealed hides a State behind the public snapshot type, which converts to it.
type Sealed struct{ state *State }

// Seal wraps s.
func Seal(s *State) *Sealed { return &Sealed{state: s} }

// Open returns the wrapped State, or nil for a nil or zero Sealed.
func (s *Sealed) Open() *State {
	if s == nil {
		return nil
	}
	return s.state
}
