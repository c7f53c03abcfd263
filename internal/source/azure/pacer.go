package azure

import (
	"context"
	"net/http"
	"strconv"
	"sync"
	"time"
)

const (
	// bucketMargin is the part of ARM's bucket left unused, to absorb jitter.
	bucketMargin = 6
	// openingTokens may be spent before any answer has said how full the bucket is.
	openingTokens = 2

	// recheck bounds a sleep, since an answer may lift the limit meanwhile.
	recheck = 20 * time.Millisecond
)

// pacer spaces the requests to one subscription. It mirrors ARM's token bucket
// and corrects the mirror from each answer, which x/time/rate has no way to do.
type pacer struct {
	capacity, refill float64

	mu             sync.Mutex
	tokens         float64
	refilledAt     time.Time
	pausedUntil    time.Time
	sent, finished int
	// spent counts the requests of the current round.
	spent    spending
	answered bool
	budgets  map[call]*budget
}

// ticket is the pacer's state when a request was sent.
type ticket struct {
	at             time.Time
	sent, finished int
	budget         *budget
	views          int
}

func newPacer(limits Limits) *pacer {
	return &pacer{capacity: limits.Bucket, refill: limits.Refill, tokens: bucketMargin + openingTokens, budgets: map[call]*budget{}}
}

// wait returns when the request may go, when ctx ends, or when blocked gives a reason to stop.
func (p *pacer) wait(ctx context.Context, call call, blocked func() error) (ticket, error) {
	for {
		if err := blocked(); err != nil {
			return ticket{}, err
		}
		granted, delay := p.take(time.Now(), call)
		if delay == 0 {
			return granted, nil
		}
		if err := sleep(ctx, min(delay, recheck)); err != nil {
			return ticket{}, err
		}
	}
}

func sleep(ctx context.Context, delay time.Duration) error {
	select {
	case <-time.After(delay):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// take grants a ticket, or says how long to wait.
func (p *pacer) take(now time.Time, call call) (ticket, time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.advance(now)
	b := p.budgetOf(call)
	spacing := b.spacing(call.views)
	if !b.answered {
		spacing = p.timeToRefill(2)
	}
	delay := max(
		p.pausedUntil.Sub(now),
		b.pausedUntil.Sub(now),
		b.lastSent.Add(spacing).Sub(p.refilledAt),
		p.timeToRefill(bucketMargin+1-p.tokens),
	)
	if delay > 0 {
		return ticket{}, delay
	}
	p.tokens--
	p.sent++
	p.spent.requests++
	if call.highCost() {
		p.spent.lists++
	}
	b.requestsInFlight++
	b.viewsInFlight += call.views
	b.lastSent = now
	return ticket{at: now, sent: p.sent, finished: p.finished, budget: b, views: call.views}, 0
}

// budgetOf must be called with p.mu held.
func (p *pacer) budgetOf(call call) *budget {
	call.views = 0
	if p.budgets[call] == nil {
		p.budgets[call] = &budget{}
	}
	return p.budgets[call]
}

func (p *pacer) timeToRefill(tokens float64) time.Duration {
	return time.Duration(tokens / p.refill * float64(time.Second))
}

func (p *pacer) advance(now time.Time) {
	if p.refilledAt.IsZero() {
		p.refilledAt = now
	}
	if elapsed := now.Sub(p.refilledAt); elapsed > 0 {
		p.tokens = min(p.capacity, p.tokens+elapsed.Seconds()*p.refill)
		p.refilledAt = now
	}
}

// pause holds back the other requests that a 429 applies to.
func (p *pacer) pause(call call, reach throttling, until time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch b := p.budgetOf(call); {
	case reach == throttledSubscription && until.After(p.pausedUntil):
		p.pausedUntil = until
	case reach == throttledKind && until.After(b.pausedUntil):
		b.pausedUntil = until
	}
}

// observe takes the headers of a ticket's answer, or nil when none came.
func (p *pacer) observe(now time.Time, t ticket, header http.Header) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.advance(now)
	p.finished++
	t.budget.requestsInFlight--
	t.budget.viewsInFlight -= t.views
	if header == nil {
		return
	}
	t.budget.observe(header)

	count, err := strconv.Atoi(header.Get(headerReadsLeft))
	switch remaining := float64(count); {
	case err == nil && remaining <= p.capacity:
		// The count dates from some moment of the round trip. The requests that
		// overlapped this one may or may not be in it, so it gives two bounds.
		atLeast := remaining - float64(p.sent-t.finished-1)
		atMost := remaining + 1 - float64(p.sent-t.sent) + now.Sub(t.at).Seconds()*p.refill
		p.tokens = max(atLeast, min(p.tokens, atMost))
	case !p.answered:
		p.tokens = p.capacity - float64(p.sent)
	}
	p.answered = true
}
