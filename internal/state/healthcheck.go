package state

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// MachineHealthCheck is a Cluster API MachineHealthCheck.
type MachineHealthCheck struct {
	Object
	Spec struct {
		ClusterName string               `json:"clusterName,omitempty"`
		Selector    metav1.LabelSelector `json:"selector,omitzero"`
		// NodeStartupTimeout is v1beta1's duration; Checks holds v1beta2's seconds.
		NodeStartupTimeout  string               `json:"nodeStartupTimeout,omitempty"`
		UnhealthyConditions []UnhealthyCondition `json:"unhealthyConditions,omitempty"`
		Checks              struct {
			NodeStartupTimeoutSeconds *int                 `json:"nodeStartupTimeoutSeconds,omitempty"`
			UnhealthyNodeConditions   []UnhealthyCondition `json:"unhealthyNodeConditions,omitempty"`
		} `json:"checks,omitzero"`
	} `json:"spec,omitzero"`
	Status CoreStatus `json:"status,omitzero"`
}

// UnhealthyCondition says how long a Node may be in a state. v1beta1 gives a duration, and v1beta2 seconds.
type UnhealthyCondition struct {
	Timeout        string `json:"timeout,omitempty"`
	TimeoutSeconds *int   `json:"timeoutSeconds,omitempty"`
}

// StartupTimeout is how long a Machine may go without a Node. Zero means for ever.
func (h *MachineHealthCheck) StartupTimeout() time.Duration {
	if h.Spec.NodeStartupTimeout == "" && h.Spec.Checks.NodeStartupTimeoutSeconds == nil {
		return 10 * time.Minute
	}
	return duration(h.Spec.NodeStartupTimeout, h.Spec.Checks.NodeStartupTimeoutSeconds)
}

// UnhealthyTimeout is the longest that a Node may be unhealthy before its Machine is replaced.
func (h *MachineHealthCheck) UnhealthyTimeout() time.Duration {
	var longest time.Duration
	for _, c := range slices.Concat(h.Spec.UnhealthyConditions, h.Spec.Checks.UnhealthyNodeConditions) {
		longest = max(longest, duration(c.Timeout, c.TimeoutSeconds))
	}
	return longest
}

// duration reads a span from whichever API version's field is set.
func duration(text string, seconds *int) time.Duration {
	if seconds != nil {
		return time.Duration(*seconds) * time.Second
	}
	parsed, _ := time.ParseDuration(text)
	return parsed
}
