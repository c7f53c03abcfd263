package report

// Stage is the part of a runbook that a step belongs to.
type Stage string

// The stages, in the order in which they are run.
const (
	StageBefore Stage = "before"
	StageApply  Stage = "apply"
	StageVerify Stage = "verify"
)

// RunbookStep is one step of carrying out a plan.
type RunbookStep struct {
	Stage Stage  `json:"stage"`
	Title string `json:"title,omitempty"`
	Text  string `json:"text,omitempty"`
	// Commands are lines for a POSIX shell, to be run in order. One that fails stops the runbook.
	Commands []string `json:"commands,omitempty"`
	// YAML holds lines for a file that Text names.
	YAML []string `json:"yaml,omitempty"`
}

// PinWarning goes with every offer of a pin.
const PinWarning = "A pin no longer follows the Kubernetes version: change or remove it at your next version bump."
