package armsim

import (
	"fmt"
	"math"
	"net/http"
	"strconv"
	"time"
)

// Bucket is a token bucket.
type Bucket struct {
	Capacity, PerSecond float64
	// Spent is how much others have used when the first request arrives.
	Spent float64
}

// ARMReads is ARM's documented read bucket.
func ARMReads() Bucket { return Bucket{Capacity: 250, PerSecond: 25} }

// ComputeBudgets gives Compute's documented budgets for a subscription in one region.
func ComputeBudgets() map[string]Bucket {
	budgets := map[string]Bucket{}
	for policy, perMinute := range map[string]float64{
		"GetVMScaleSet": 800, "HighCostGetVMScaleSet": 360, "GetVMScaleSetVM": 2000,
		"LowCostGet": 8000, "HighCostGet": 300, "GetOperation": 5000,
	} {
		budgets[policy] = Bucket{Capacity: 3 * perMinute, PerSecond: perMinute / 60}
	}
	return budgets
}

type level struct {
	tokens float64
	at     time.Time
}

// draw takes a token. It returns what is left, and the seconds to wait if there was none.
func (s *Server) draw(name string, bucket Bucket, now time.Time) (remaining, retryAfter int) {
	l := s.levels[name]
	if l == nil {
		l = &level{tokens: bucket.Capacity - bucket.Spent, at: now}
		s.levels[name] = l
	}
	l.tokens, l.at = min(bucket.Capacity, l.tokens+now.Sub(l.at).Seconds()*bucket.PerSecond), now
	if l.tokens < 1 {
		return 0, int(min(math.Ceil((1-l.tokens)/bucket.PerSecond), 3600))
	}
	l.tokens--
	return int(l.tokens), 0
}

// charge sets the rate limit headers, and returns a 429 when a bucket is empty.
func (s *Server) charge(x *exchange, now time.Time) *reply {
	header := x.w.Header()
	if s.options.Reads.Capacity > 0 {
		remaining, retryAfter := s.draw(x.subscription(), s.options.Reads, now)
		header.Set("X-Ms-Ratelimit-Remaining-Subscription-Reads", strconv.Itoa(remaining))
		if retryAfter > 0 {
			header.Set("Retry-After", strconv.Itoa(retryAfter))
			return new(armError(http.StatusTooManyRequests, "SubscriptionRequestsThrottled", "The subscription has made too many reads."))
		}
	}
	policy := x.route.policy
	if budget, limited := s.options.Budgets[policy]; limited {
		remaining, retryAfter := s.draw(x.subscription()+"/"+policy, budget, now)
		// The budget of one resource is shown but not enforced.
		header.Set("X-Ms-Ratelimit-Remaining-Resource", fmt.Sprintf("Microsoft.Compute/%sSubscriptionMaximum;%d,Microsoft.Compute/%sResource;29", policy, remaining, policy))
		if retryAfter > 0 {
			header.Set("Retry-After", strconv.Itoa(retryAfter))
			return new(computeThrottled(policy))
		}
	}
	return nil
}

func computeThrottled(policy string) reply {
	return reply{status: http.StatusTooManyRequests, body: [][]byte{render(object{"error": object{
		"code":    "OperationNotAllowed",
		"message": "Too many requests have been received for this subscription.",
		"details": []object{{"code": "TooManyRequests", "target": policy, "message": string(render(object{"operationGroup": policy}))}},
	}})}}
}
