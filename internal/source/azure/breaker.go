package azure

import (
	"context"
	"sync"
)

const (
	// maxInFlight bounds the requests of one kind to one subscription, retries included.
	maxInFlight = 32
	// After this many requests of one kind have failed in a row, the next get a single try.
	stopRetryingAfter = 16
	// After this many, the next are not sent. A hang counts double, being slow.
	stopSendingAfter = 64
	// After this many have given up on a limit that others share, those others are not sent.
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
	// failures and refusals count in a row. A refusal concerns one resource, as a 403 or its own
	// 429 does, and never stops sending: the next resource may be allowed.
	failures, refusals int
	throttled          int
	stopped            *failure
}

func newBreaker(label string) *breaker {
	return &breaker{label: label, kinds: map[string]*kindHealth{}}
}

// kind must be called with b.mu held.
func (b *breaker) kind(name string) *kindHealth {
	if b.kinds[name] == nil {
		b.kinds[name] = &kindHealth{slots: make(chan struct{}, maxInFlight)}
	}
	return b.kinds[name]
}

// enter waits for a free slot. Slots are per kind, so that one kind that hangs does not hold up the rest.
func (b *breaker) enter(ctx context.Context, name string) (release func(), err error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	b.mu.Lock()
	slots := b.kind(name).slots
	b.mu.Unlock()
	select {
	case slots <- struct{}{}:
		return func() { <-slots }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// blocked returns the failure that stands in for a request that is no longer worth sending.
func (b *breaker) blocked(name string) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.stopped != nil {
		return b.stopped
	}
	if stopped := b.kind(name).stopped; stopped != nil {
		return stopped
	}
	return nil
}

func (b *breaker) worthRetrying(name string, f *failure) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	kind := b.kind(name)
	if f.concernsOneResource() {
		return kind.refusals < stopRetryingAfter
	}
	return kind.failures < stopRetryingAfter
}

// note takes the end of a request, after its retries; f is nil for success.
func (b *breaker) note(name string, f *failure) {
	b.mu.Lock()
	defer b.mu.Unlock()
	kind := b.kind(name)
	switch {
	case f == nil || f.gone:
		kind.failures, kind.refusals = 0, 0
	case affectsSubscription(f.code):
		b.stopped = b.sharedFailure(f)
	case f.final:
	case f.concernsOneResource():
		kind.refusals++
	case f.throttling == throttledKind:
		if kind.throttled++; kind.throttled >= stopThrottledAfter {
			kind.stopped = b.sharedFailure(f)
		}
	case f.throttling == throttledSubscription:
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
