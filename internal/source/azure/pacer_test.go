package azure

import (
	"fmt"
	"net/http"
	"strconv"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/capz-doctor/capz-doctor/test/support/armsim"
)

// model plays a pacer against ARM's bucket and one Compute budget, on a made-up clock.
type model struct {
	requests int
	// bucket and budget are the levels at the start.
	bucket, budget float64
	silent         bool
	// latency gives the ticks on the way there and on the way back.
	latency func(request int) (there, back int)
}

const tick = 5 * time.Millisecond

func (m model) play() (took time.Duration, lowestBucket, lowestBudget float64) {
	p, start := newPacer(Limits{}.withDefaults()), time.Unix(1e9, 0)
	events := map[int][]func(now time.Time){}
	lowestBucket, lowestBudget = m.bucket, m.budget
	sent, done := 0, 0
	for at := 0; done < m.requests; at++ {
		took = time.Duration(at) * tick
		m.bucket, m.budget = min(250, m.bucket+25*tick.Seconds()), min(1080, m.budget+6*tick.Seconds())
		for _, event := range events[at] {
			event(start.Add(took))
		}
		for sent < m.requests && sent-done < maxInFlight {
			granted, delay := p.take(start.Add(took), call{})
			if delay > 0 {
				break
			}
			there, back := m.latency(sent)
			sent++
			header := http.Header{}
			events[at+there] = append(events[at+there], func(time.Time) {
				m.bucket--
				m.budget--
				lowestBucket, lowestBudget = min(lowestBucket, m.bucket), min(lowestBudget, m.budget)
				if !m.silent {
					header.Set("X-Ms-Ratelimit-Remaining-Subscription-Reads", strconv.Itoa(int(m.bucket)))
					header.Set("X-Ms-Ratelimit-Remaining-Resource", fmt.Sprintf("Microsoft.Compute/XSubscriptionMaximum;%d,Microsoft.Compute/XResource;29", int(m.budget)))
				}
			})
			events[at+there+back] = append(events[at+there+back], func(now time.Time) {
				p.observe(now, granted, header)
				done++
			})
		}
	}
	return took, lowestBucket, lowestBudget
}

func steady(int) (int, int) { return 5, 5 }

func TestPacerNeverEmptiesTheBucketAndWastesLittle(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		ticks := rapid.SliceOfN(rapid.IntRange(1, 10), 7, 7).Draw(t, "ticks")
		m := model{requests: 510, bucket: float64(rapid.IntRange(3, 250).Draw(t, "bucket")), budget: 1080}
		m.latency = func(i int) (int, int) { return ticks[i%7], ticks[i/7%7] }
		took, lowest, _ := m.play()
		if floor := (510 - m.bucket) / 25; lowest < 0 || took.Seconds() > 1.1*floor {
			t.Fatalf("the bucket fell to %.1f, in %s of simulated time against a floor of %.1fs", lowest, took, floor)
		}
	})
}

func TestPacerAssumesTheDocumentedBucketWithoutHeaders(t *testing.T) {
	took, lowest, _ := model{requests: 510, bucket: 250, budget: 1080, silent: true, latency: steady}.play()
	if lowest < 0 || took.Seconds() > 1.1*10.4 {
		t.Errorf("the bucket fell to %.1f, in %s of simulated time", lowest, took)
	}
}

func TestPacerLeavesAReserveOfComputesBudget(t *testing.T) {
	for start, floor := range map[float64]float64{1080: budgetReserve - 5, 200: budgetReserve - 5, 60: 55, 5: 3} {
		if _, _, lowest := (model{requests: 2000, bucket: 250, budget: start, latency: steady}).play(); lowest < floor {
			t.Errorf("a budget of %.0f fell to %.1f", start, lowest)
		}
	}
}

func TestPauseHoldsOnlyTheRequestsThatShareTheLimit(t *testing.T) {
	now, throttled, other := time.Unix(1e9, 0), call{action: actionInstances}, call{action: actionUsages}
	for reach, want := range map[throttling][2]time.Duration{
		throttledUnstated: {}, throttledResource: {}, throttledKind: {time.Second, 0}, throttledSubscription: {time.Second, time.Second},
	} {
		p := newPacer(Limits{}.withDefaults())
		p.pause(throttled, reach, now.Add(time.Second))
		_, same := p.take(now, throttled)
		_, different := p.take(now, other)
		if got := [2]time.Duration{same, different}; got != want {
			t.Errorf("reach %d: delays %s, want %s", reach, got, want)
		}
	}
}

func TestWhatA429AppliesTo(t *testing.T) {
	for _, c := range []struct {
		code, budgets string
		want          throttling
	}{
		{"OperationNotAllowed", "Microsoft.Compute/HighCostGetVMScaleSetSubscriptionMaximum;900,Microsoft.Compute/HighCostGetVMScaleSetResource;0", throttledResource},
		{"OperationNotAllowed", "Microsoft.Compute/HighCostGetVMScaleSet3Min;0,Microsoft.Compute/HighCostGetVMScaleSet30Min;500", throttledKind},
		{"OperationNotAllowed", "Microsoft.Compute/HighCostGetVMScaleSet3Min;170,Microsoft.Compute/VMScaleSetVMViews3Min;12", throttledKind},
		{"OperationNotAllowed", "", throttledUnstated},
		{"SubscriptionRequestsThrottled", "", throttledSubscription},
		{"RetryableError", "", notThrottled},
	} {
		if got := throttlingOf(c.code, http.Header{headerBudgetsLeft: {c.budgets}}); got != c.want {
			t.Errorf("%s with %q: %d, want %d", c.code, c.budgets, got, c.want)
		}
	}
}

func TestViewsAreBudgetedBySize(t *testing.T) {
	p, now := newPacer(Limits{}.withDefaults()), time.Unix(1e9, 0)
	list := call{action: actionInstances, views: viewsPerInstance * instancesPerPage}
	first, _ := p.take(now, list)
	p.observe(now, first, http.Header{headerBudgetsLeft: {"Microsoft.Compute/HighCostGetVMScaleSet3Min;900,Microsoft.Compute/VMScaleSetVMViews3Min;1000"}})
	granted := 0
	for range maxInFlight {
		if _, delay := p.take(now, list); delay == 0 {
			granted++
		}
	}
	if granted != 3 {
		t.Errorf("%d lists of 50 instances may go at once with 1,000 views left", granted)
	}
}

func TestBudgetHeaders(t *testing.T) {
	header := http.Header{"X-Ms-Ratelimit-Remaining-Resource": {
		"Microsoft.Compute/GetVMScaleSetSubscriptionMaximum;2393, Microsoft.Compute/GetVMScaleSetResource;32",
		"Microsoft.Compute/HighCostGet3Min;139", "Microsoft.Compute/VmssQueuedVMOperations;0", "Microsoft.Compute/VMScaleSetVMViews3Min;93", "junk",
	}}
	if left := remaindersOf(header); left != (remainders{subscription: 139, resource: 32, views: 93}) || pagePause(header) != 0 {
		t.Errorf("remainders %+v, pause %s", left, pagePause(header))
	}
	header.Add("X-Ms-Ratelimit-Remaining-Resource", "Microsoft.Compute/HighCostGetVMScaleSetResource;4")
	if pagePause(header) != resourceSpacing {
		t.Errorf("pause with a low budget: %s", pagePause(header))
	}
}

func TestPartEmptyBucketGivesNo429(t *testing.T) {
	t.Parallel()
	bucket := armsim.ARMReads()
	bucket.Spent = 240
	sim := armsim.Start(t, armsim.Options{Reads: bucket, Budgets: armsim.ComputeBudgets()})
	options := quick(sim)
	options.Limits = Limits{}
	expectAllOK(t, read(t, options, pools(fleet(sim, 40, 10)...)))
	if sim.Throttled() != 0 {
		t.Errorf("%d requests were throttled", sim.Throttled())
	}
}
