package fleet

import (
	"strings"
	"time"

	"github.com/capz-doctor/capz-doctor/internal/state"
)

// Operation is a future that an object holds, with Azure's account of it.
type Operation struct {
	state.Future
	Holder *state.Object
	// ID and URL are empty where the resume token does not decode.
	ID, URL string
	// Azure is nil where the status is unread or has expired.
	Azure *state.Operation
	// Started is zero where nothing dates it.
	Started time.Time
	// EstimatedFrom names the stand-in for Azure's start time, or is "".
	EstimatedFrom string
}

// Ended reports whether Azure says that it is over.
func (o *Operation) Ended() bool {
	return o.is("Succeeded") || o.is("Failed") || o.is("Canceled")
}

// Failed reports whether Azure says that it failed.
func (o *Operation) Failed() bool { return o.is("Failed") }

func (o *Operation) is(status string) bool {
	return o.Azure != nil && strings.EqualFold(o.Azure.Status, status)
}

func (j *joiner) operations(holder *state.Object, status *state.InfraStatus) []*Operation {
	var operations []*Operation
	for _, future := range status.Futures {
		// A token that does not decode leaves the operation unnamed; it is held all the same.
		poll, _ := future.Poll()
		op := &Operation{Future: future, Holder: holder, ID: poll.ID, URL: poll.URL}
		if poll.ID != "" {
			op.Azure = j.azureOperations[state.Key(poll.ID)]
		}
		switch since := creatingSince(status.Conditions); {
		case op.Azure != nil && !op.Azure.StartTime.IsZero():
			op.Started = op.Azure.StartTime
		case !poll.IssuedAt.IsZero():
			op.Started, op.EstimatedFrom = poll.IssuedAt, "its URL"
		case future.Type == "DELETE" && holder.Deleting():
			op.Started, op.EstimatedFrom = holder.Metadata.DeletionTimestamp, "the deletion time"
		case !since.IsZero():
			op.Started, op.EstimatedFrom = since, "a condition that may span several operations"
		}
		operations = append(operations, op)
	}
	return operations
}

// creatingSince is when a condition last turned to "creating or updating".
func creatingSince(conditions state.Conditions) time.Time {
	var since time.Time
	for _, c := range conditions {
		if c.Status == "False" && (strings.HasSuffix(c.Reason, Creating) || strings.HasSuffix(c.Reason, Updating)) && c.LastTransitionTime.After(since) {
			since = c.LastTransitionTime
		}
	}
	return since
}
