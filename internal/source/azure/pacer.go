package azure

import (
	"context"
	"math"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"
)

const (
	// bucketMargin is the part of ARM's bucket left unused, to absorb jitter.
	bucketMargin = 6
	// openingTokens may be spent before any answer has said how full the bucket is.
	openingTokens = 2

	// Compute's budgets are shared with the CAPZ controller. Below budgetReserve, reads
	// slow to half the refill of the smallest one (300 a minute), so that it grows again.
	budgetReserve  = 150
	reserveSpacing = 400 * time.Millisecond
	budgetCritical = 30
	criticalPause  = 2 * time.Second

	// A scale set has a budget of its own too, refilled at 10 a minute, on which each page of its instances draws.
	resourceReserve = 5
	resourceSpacing = 6 * time.Second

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
	answered       bool
	budgets        map[call]*budget
}

// budget follows the tightest Compute budget that one kind of request draws on.
type budget struct {
	answered  bool
	remaining int
	inFlight  int
	lastSent  time.Time
}

// ticket is the pacer's state when a request was sent.
type ticket struct {
	at             time.Time
	sent, finished int
	budget         *budget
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
	b := p.budgets[call]
	if b == nil {
		b = &budget{}
		p.budgets[call] = b
	}
	delay := max(
		p.pausedUntil.Sub(now),
		b.lastSent.Add(p.spacing(b)).Sub(p.refilledAt),
		p.timeToRefill(bucketMargin+1-p.tokens),
	)
	if delay > 0 {
		return ticket{}, delay
	}
	p.tokens--
	p.sent++
	b.inFlight++
	b.lastSent = now
	return ticket{at: now, sent: p.sent, finished: p.finished, budget: b}, 0
}

func (p *pacer) timeToRefill(tokens float64) time.Duration {
	return time.Duration(tokens / p.refill * float64(time.Second))
}

func (p *pacer) spacing(b *budget) time.Duration {
	switch left := b.remaining - b.inFlight; {
	case !b.answered:
		return p.timeToRefill(2)
	case left <= budgetCritical:
		return criticalPause
	case left <= budgetReserve:
		return reserveSpacing
	}
	return 0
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

// pause holds every request back, as a 429 asks.
func (p *pacer) pause(until time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if until.After(p.pausedUntil) {
		p.pausedUntil = until
	}
}

// observe takes the headers of a ticket's answer, or nil when none came.
func (p *pacer) observe(now time.Time, t ticket, header http.Header) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.advance(now)
	p.finished++
	t.budget.inFlight--
	if header == nil {
		return
	}
	if remaining, _ := tightestBudgets(header); remaining != unreported || !t.budget.answered {
		t.budget.remaining = remaining
	}
	t.budget.answered = true

	count, err := strconv.Atoi(header.Get("X-Ms-Ratelimit-Remaining-Subscription-Reads"))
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

// pagePause is how long to wait before asking for the next page.
func pagePause(header http.Header) time.Duration {
	if _, ofResource := tightestBudgets(header); ofResource <= resourceReserve {
		return resourceSpacing
	}
	return 0
}

const unreported = math.MaxInt

// tightestBudgets reads entries such as "Microsoft.Compute/HighCostGetSubscriptionMaximum;899".
func tightestBudgets(header http.Header) (ofSubscription, ofResource int) {
	ofSubscription, ofResource = unreported, unreported
	for _, line := range header.Values("X-Ms-Ratelimit-Remaining-Resource") {
		for entry := range strings.SplitSeq(line, ",") {
			name, number, _ := strings.Cut(strings.TrimSpace(entry), ";")
			switch count, err := strconv.Atoi(number); {
			case err != nil || strings.HasSuffix(name, "QueuedVMOperations"):
				// A queue length is no budget, and is 0 when all is well.
			case strings.HasSuffix(name, "Resource"):
				ofResource = min(ofResource, count)
			default:
				ofSubscription = min(ofSubscription, count)
			}
		}
	}
	return ofSubscription, ofResource
}
