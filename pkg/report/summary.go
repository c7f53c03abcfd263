package report

// Summary is the answer in brief, over all groups. Waived findings do not count in it.
type Summary struct {
	// Headline answers for the plan or the verification, and else for the inspection.
	Headline
	// Health answers for the inspection, in a report that also has a plan.
	Health *Headline `json:"health,omitempty"`
	// Planned names what was planned, such as "v1.17.2 -> v1.18.0".
	Planned string `json:"planned,omitempty"`
	Counts  Counts `json:"counts"`
	// Progress says how far a verification has come.
	Progress *Progress `json:"progress,omitempty"`
}

// Progress says whether a verification can still change by waiting.
type Progress struct {
	// Settled is true once the predicted releases run, and no predicted roll is under way or yet to start.
	Settled bool `json:"settled"`
	// Waiting says in a few words what is awaited. It is empty once settled.
	Waiting string `json:"waiting,omitempty"`
	// ReleaseRuns is false until the predicted CAPZ and core releases are seen to run.
	ReleaseRuns bool `json:"releaseRuns"`
	// Groups counts the groups in which a roll or removal was predicted, and GroupsDone those in which it has ended.
	Groups         int `json:"groups"`
	GroupsDone     int `json:"groupsDone"`
	NodesPredicted int `json:"nodesPredicted"`
	NodesReplaced  int `json:"nodesReplaced"`
}

// Headline is the answer of one analysis.
type Headline struct {
	Verdict Word `json:"verdict"`
	// Sentence is the line that a person reads first.
	Sentence string `json:"sentence"`
}

// Word is the verdict of a Headline.
type Word string

// The words of an inspection. Any analysis may be WordIncomplete or WordUnknown.
const (
	WordNoAction   Word = "OK"
	WordAction     Word = "ACTION NEEDED"
	WordIncomplete Word = "INCOMPLETE"
	WordUnknown    Word = "UNKNOWN"
)

// The words of a plan.
const (
	WordStop       Word = "STOP"
	WordPinFirst   Word = "PIN FIRST"
	WordNodesRoll  Word = "NODES ROLL"
	WordAlreadyDue Word = "ALREADY DUE"
	WordFixFirst   Word = "FIX FIRST"
	WordCheckPath  Word = "CHECK THE PATH"
	WordNoRoll     Word = "NO ROLL"
)

// The words of a verification.
const (
	WordUnexpected  Word = "UNEXPECTED"
	WordUnpredicted Word = "UNPREDICTED"
	WordUnderWay    Word = "UNDER WAY"
	WordNotStarted  Word = "NOT STARTED"
	WordFewer       Word = "FEWER"
	WordRollDue     Word = "ROLL DUE"
	WordAsPredicted Word = "AS PREDICTED"
)

// Counts are the numbers behind the headlines.
type Counts struct {
	Groups int `json:"groups"`
	// NeedAction counts the groups that have a warning or an error today.
	NeedAction int `json:"needAction,omitempty"`
	// Nodes counts today's nodes in the groups that were planned.
	Nodes *int `json:"nodes,omitempty"`
	// NodesReplaced counts those that the plan replaces, or that verify found replaced.
	NodesReplaced *int `json:"nodesReplaced,omitempty"`
}

// Health is how a group fares in an inspection.
type Health string

// The values of Health.
const (
	// Faulty: it has a warning or an error that is not waived.
	Faulty Health = "faulty"
	// Short: it has fewer usable nodes than desired, and no fault was found.
	Short Health = "short"
	// Unsure: no fault was found, but not all was read.
	Unsure  Health = "unsure"
	Healthy Health = "healthy"
)

// Inspects reports whether the report says what is wrong today.
func (r *Report) Inspects() bool { return r.Command == CommandInspect || r.Command == CommandPreflight }

// Plans reports whether the report has a plan.
func (r *Report) Plans() bool { return r.Provider.Target != "" && !r.Verifies() }

// Verifies reports whether the report compares the fleet with a snapshot.
func (r *Report) Verifies() bool { return r.Command == CommandVerify }
