package state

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
