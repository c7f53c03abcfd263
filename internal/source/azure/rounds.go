package azure

import "time"

const (
	// fairShare is the part of a refill rate that reading again and again may take. CAPZ needs the rest.
	fairShare = 0.1
	// listRefill is the slower of Compute's two budgets for lists, in requests a second.
	listRefill = 300.0 / 60
	// lookUpLife is how long sizes, images and listings are taken not to change.
	lookUpLife = time.Hour
)

// spending counts the requests to one subscription.
type spending struct{ requests, lists int }

// NextRound readies the Reader to read the fleet again, forgetting what failed
// last time. It must not be called during a Read.
func (r *Reader) NextRound() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, s := range r.signIns {
		s.nextRound()
	}
	for _, c := range r.clients {
		c.breaker = newBreaker(c.label())
	}
	for _, p := range r.pacers {
		p.spent = spending{}
	}
	r.lookUps.Range(func(key, known any) bool {
		if time.Since(known.(lookUp).at) > lookUpLife {
			r.lookUps.Delete(key)
		}
		return true
	})
}

// FairInterval is how seldom rounds like this one must come to take only a
// tenth of what any subscription's budgets regain. It must not be called during a Read.
func (r *Reader) FairInterval() time.Duration {
	r.mu.Lock()
	defer r.mu.Unlock()
	var seconds float64
	for _, p := range r.pacers {
		seconds = max(seconds, float64(p.spent.requests)/p.refill, float64(p.spent.lists)/listRefill)
	}
	return time.Duration(seconds / fairShare * float64(time.Second))
}

type lookUp struct {
	answer any
	at     time.Time
}

// remembered returns an earlier round's answer, or else reads one. keep says which
// answers are worth keeping: someone may be busy publishing an image that is absent.
func remembered[T any](r *Reader, key string, read func() (T, error), keep func(T) bool) (T, error) {
	if known, ok := r.lookUps.Load(key); ok {
		return known.(lookUp).answer.(T), nil
	}
	answer, err := read()
	if err == nil && keep(answer) {
		r.lookUps.Store(key, lookUp{answer, time.Now()})
	}
	return answer, err
}

func notEmpty[T any](items []T) bool { return len(items) > 0 }
