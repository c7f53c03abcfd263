package armsim

import (
	"fmt"
	"math"
	"net/http"
	"path"
	"strconv"
	"strings"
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

// Views names the budget that lists of instances draw on by their size.
const Views = "VMScaleSetVMViews"

// ComputeBudgets gives Compute's documented budgets for a subscription in one region.
// A name that ends in "Resource" is the budget of each single resource under that policy.
func ComputeBudgets() map[string]Bucket {
	budgets := map[string]Bucket{}
	for policy, perMinute := range map[string]float64{
		"GetVMScaleSet": 800, "HighCostGetVMScaleSet": 360, "GetVMScaleSetVM": 2000,
		"LowCostGet": 8000, "HighCostGet": 300, "GetOperation": 5000, Views: 10_000,
		"GetVMScaleSetResource": 12, "HighCostGetVMScaleSetResource": 10, "GetVMScaleSetVMResource": 12,
		"LowCostGetResource": 12, "GetOperationResource": 15,
	} {
		budgets[policy] = Bucket{Capacity: 3 * perMinute, PerSecond: perMinute / 60}
	}
	return budgets
}

type level struct {
	tokens float64
	at     time.Time
}

// draw takes tokens. It returns what is left, and the seconds to wait if there were too few.
func (s *Server) draw(name string, bucket Bucket, cost float64, now time.Time) (remaining, retryAfter int) {
	l := s.levels[name]
	if l == nil {
		l = &level{tokens: bucket.Capacity - bucket.Spent, at: now}
		s.levels[name] = l
	}
	l.tokens, l.at = min(bucket.Capacity, l.tokens+now.Sub(l.at).Seconds()*bucket.PerSecond), now
	if l.tokens < cost {
		return 0, int(min(math.Ceil((cost-l.tokens)/bucket.PerSecond), 3600))
	}
	l.tokens -= cost
	return int(l.tokens), 0
}

// charge sets the rate limit headers, and returns a 429 when a bucket is empty.
func (s *Server) charge(x *exchange, now time.Time) *reply {
	header := x.w.Header()
	if s.options.Reads.Capacity > 0 {
		remaining, retryAfter := s.draw(x.subscription(), s.options.Reads, 1, now)
		header.Set("X-Ms-Ratelimit-Remaining-Subscription-Reads", strconv.Itoa(remaining))
		if retryAfter > 0 {
			header.Set("Retry-After", strconv.Itoa(retryAfter))
			return new(armError(http.StatusTooManyRequests, "SubscriptionRequestsThrottled", "The subscription has made too many reads."))
		}
	}
	var entries []string
	wait := 0
	draw := func(policy, suffix, owner string, cost float64) {
		if budget, limited := s.options.Budgets[policy]; limited && wait == 0 {
			var remaining int
			remaining, wait = s.draw(owner+"/"+policy, budget, cost, now)
			entries = append(entries, fmt.Sprintf("Microsoft.Compute/%s%s;%d", policy, suffix, remaining))
			header.Set(budgetsHeader, strings.Join(entries, ","))
		}
	}
	draw(x.route.policy, "SubscriptionMaximum", x.subscription(), 1)
	if resource := x.resource(); resource != "" {
		draw(x.route.policy+"Resource", "", resource, 1)
	}
	if x.route.name == InstanceList {
		// Recordings show 7 for 3 instances.
		start, _ := strconv.Atoi(x.query.Get(skipToken))
		cost := 1 + 2*min(max(len(s.store.lists[x.path])-start, 0), s.options.PageSize)
		header.Set("X-Ms-Request-Charge", strconv.Itoa(cost))
		draw(Views, "SubscriptionMaximum", x.subscription(), float64(cost))
	}
	if wait == 0 {
		return nil
	}
	header.Set("Retry-After", strconv.Itoa(wait))
	return new(computeThrottled(x.route.policy))
}

const budgetsHeader = "X-Ms-Ratelimit-Remaining-Resource"

// resource is the path of the one resource that a request concerns, or "" for a list of many.
func (x *exchange) resource() string {
	switch {
	case x.route.name == InstanceList || x.route.name == InstanceView:
		return path.Dir(x.path)
	case x.route.pattern[len(x.route.pattern)-1] == "*":
		return x.path
	}
	return ""
}

func computeThrottled(policy string) reply {
	return reply{status: http.StatusTooManyRequests, body: [][]byte{render(object{"error": object{
		"code":    "OperationNotAllowed",
		"message": "Too many requests have been received for this subscription.",
		"details": []object{{"code": "TooManyRequests", "target": policy, "message": string(render(object{"operationGroup": policy}))}},
	}})}}
}
