package azure

import (
	"math"
	"net/http"
	"strconv"
	"strings"
	"time"
)

const (
	headerReadsLeft   = "X-Ms-Ratelimit-Remaining-Subscription-Reads"
	headerBudgetsLeft = "X-Ms-Ratelimit-Remaining-Resource"

	// Compute's budgets are shared with the CAPZ controller. Below budgetReserve, reads
	// slow to half the refill of the smallest one (300 a minute), so that it grows again.
	budgetReserve  = 150
	reserveSpacing = 400 * time.Millisecond
	budgetCritical = 30
	criticalPause  = 2 * time.Second

	// A scale set has a budget of its own too, refilled at 10 a minute, on which each page of its instances draws.
	resourceReserve = 5
	resourceSpacing = 6 * time.Second

	// VMScaleSetVMViews is charged by the size of a list: recordings show 7 for 3 instances.
	viewsPerInstance = 3
	instancesPerPage = 50
	// Below viewsReserve, lists slow to half the refill of the smallest such budget seen (5,000 in 3 minutes).
	viewsReserve = 500
	viewSpacing  = 72 * time.Millisecond

	unreported = math.MaxInt
)

// remainders holds the tightest Compute budget of each sort that an answer reports.
type remainders struct{ subscription, resource, views int }

// remaindersOf reads entries such as "Microsoft.Compute/HighCostGetSubscriptionMaximum;899".
func remaindersOf(header http.Header) remainders {
	left := remainders{unreported, unreported, unreported}
	for _, line := range header.Values(headerBudgetsLeft) {
		for entry := range strings.SplitSeq(line, ",") {
			name, number, _ := strings.Cut(strings.TrimSpace(entry), ";")
			switch count, err := strconv.Atoi(number); {
			case err != nil || strings.HasSuffix(name, "QueuedVMOperations"):
				// A queue length is no budget, and is 0 when all is well.
			case strings.HasSuffix(name, "Resource"):
				left.resource = min(left.resource, count)
			case strings.Contains(name, "VMScaleSetVMViews"):
				left.views = min(left.views, count)
			default:
				left.subscription = min(left.subscription, count)
			}
		}
	}
	return left
}

// budget follows the Compute budgets that one kind of request draws on.
type budget struct {
	answered                        bool
	requestsLeft, viewsLeft         int
	requestsInFlight, viewsInFlight int
	lastSent, pausedUntil           time.Time
}

func (b *budget) observe(header http.Header) {
	left := remaindersOf(header)
	if left.subscription != unreported || !b.answered {
		b.requestsLeft = left.subscription
	}
	if left.views != unreported || !b.answered {
		b.viewsLeft = left.views
	}
	b.answered = true
}

// spacing is how long after the last request the next may go, if it costs so many views.
func (b *budget) spacing(views int) time.Duration {
	var spacing time.Duration
	switch left := b.requestsLeft - b.requestsInFlight; {
	case left <= budgetCritical:
		spacing = criticalPause
	case left <= budgetReserve:
		spacing = reserveSpacing
	}
	if b.viewsLeft-b.viewsInFlight-views < viewsReserve {
		return max(spacing, time.Duration(views)*viewSpacing)
	}
	return spacing
}

// pagePause is how long to wait before asking for the next page.
func pagePause(header http.Header) time.Duration {
	if remaindersOf(header).resource <= resourceReserve {
		return resourceSpacing
	}
	return 0
}

// throttling says which other requests a 429 applies to.
type throttling int

const (
	notThrottled throttling = iota
	// throttledUnstated means that the answer does not say which limit was reached.
	throttledUnstated
	// throttledResource is the limit of one scale set, VM or operation.
	throttledResource
	// throttledKind is Compute's limit on one kind of request in a region.
	throttledKind
	// throttledSubscription is ARM's own limit on all reads.
	throttledSubscription
)

// throttlingOf reads a 429. Compute's message blames the subscription whichever
// limit was reached, so only the headers can tell.
func throttlingOf(code string, header http.Header) throttling {
	switch left := remaindersOf(header); {
	case strings.HasPrefix(code, "RetryableError"):
		// Network says this of a resource that is busy.
		return notThrottled
	case strings.HasSuffix(code, "RequestsThrottled"):
		return throttledSubscription
	case left.resource == 0:
		return throttledResource
	case left.subscription == 0 || left.views < viewsPerInstance*instancesPerPage:
		return throttledKind
	case header.Get(headerReadsLeft) == "0":
		return throttledSubscription
	}
	return throttledUnstated
}
