package azure

import (
	"context"
	"net/http"
	"sync"
)

const (
	// maxInFlight bounds the requests of one kind to one subscription, retries included.
	maxInFlight = 32
	// After this many requests of one kind have failed in a row, the next get a single try.
	stopRetryingAfter = 16
	// After this many, the next are not sent. A hang counts double, being slow.
	stopSendingAfter = 64
	// One persistent 429 may concern a single resource; this many mean the subscription.
	stopThrottledAfter = 3
)

// breaker keeps a persistent fault from costing its full price once per pool.
type breaker struct {
	label string

	mu        sync.Mutex
	kinds     map[string]*kindHealth
	throttled int
	// stopped fails every later request to the subscription.
	stopped *failure
}

type kindHealth struct {
	slots chan struct{}
	// failures and refusals count in a row. A 403 never stops sending: the next group may be allowed.
	failures, refusals int
	stopped            *failure
}

func newBreaker(label string) *breaker {
	return &breaker{label: label, kinds: map[string]*kindHealth{}}
}

// kind must be called with b.mu held.
func (b *breaker) kind(action string) *kindHealth {
	if b.kinds[action] == nil {
		b.kinds[action] = &kindHealth{slots: make(chan struct{}, maxInFlight)}
	}
	return b.kinds[action]
}

// enter waits for a free slot. Slots are per kind, so that one kind that hangs does not hold up the rest.
func (b *breaker) enter(ctx context.Context, action string) (release func(), err error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	b.mu.Lock()
	slots := b.kind(action).slots
	b.mu.Unlock()
	select {
	case slots <- struct{}{}:
		return func() { <-slots }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// blocked returns the failure that stands in for a request that is no longer worth sending.
func (b *breaker) blocked(action string) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.stopped != nil {
		return b.stopped
	}
	if stopped := b.kind(action).stopped; stopped != nil {
		return stopped
	}
	return nil
}

func (b *breaker) worthRetrying(action string, f *failure) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	kind := b.kind(action)
	if f.status == http.StatusForbidden {
		return kind.refusals < stopRetryingAfter
	}
	return kind.failures < stopRetryingAfter
}

// note takes the end of a request, after its retries; f is nil for success.
func (b *breaker) note(action string, f *failure) {
	b.mu.Lock()
	defer b.mu.Unlock()
	kind := b.kind(action)
	switch {
	case f == nil || f.gone:
		kind.failures, kind.refusals = 0, 0
	case affectsSubscription(f.code):
		b.stopped = b.sharedFailure(f)
	case f.final:
	case f.status == http.StatusForbidden:
		kind.refusals++
	case f.status == http.StatusTooManyRequests:
		if b.throttled++; b.throttled >= stopThrottledAfter {
			b.stopped = b.sharedFailure(f)
		}
	default:
		if f.hung {
			kind.failures++
		}
		if kind.failures++; kind.failures >= stopSendingAfter {
			kind.stopped = b.sharedFailure(f)
		}
	}
}

func (b *breaker) sharedFailure(f *failure) *failure {
	stopped := *f
	stopped.final = true
	if stopped.shared == "" {
		stopped.shared = b.label
	}
	return &stopped
}
