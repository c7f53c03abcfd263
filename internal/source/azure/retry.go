package azure

import (
	"net/http"
	"strconv"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
)

const (
	maxTries = 4
	// maxSlowTries applies to a hang, where each try is long, and to 401 and 403, which seldom pass.
	maxSlowTries = 2
	// maxRetryWait bounds the Retry-After of one request, summed over its tries.
	maxRetryWait = time.Minute
)

// retrier steers the SDK's retry policy, and turns whatever is not a 200 into a failure.
type retrier struct{ *client }

// Do implements policy.Policy.
func (r retrier) Do(req *policy.Request) (*http.Response, error) {
	ctx := req.Raw().Context()
	call := callOf(ctx)
	release, err := r.breaker.enter(ctx, call.kind())
	if err != nil {
		return nil, err
	}
	defer release()

	var tries, slowTries int
	var waited time.Duration
	var last *failure
	shouldRetry := func(resp *http.Response, err error) bool {
		switch {
		case err != nil:
			last = asFailure(err)
		case resp.StatusCode == http.StatusOK:
			last = nil
			return false
		default:
			last = r.refusal(resp, call, req.Raw().URL.Path)
		}
		tries++
		if last.hung || last.status == http.StatusUnauthorized || last.status == http.StatusForbidden {
			slowTries++
		}
		wait := retryAfter(resp)
		waited += wait
		if last.final || tries >= maxTries || slowTries >= maxSlowTries || waited > maxRetryWait || !r.breaker.worthRetrying(call.kind(), last) {
			return false
		}
		r.pacer.pause(call, last.throttling, time.Now().Add(wait))
		return true
	}
	resp, err := req.WithContext(policy.WithRetryOptions(ctx, policy.RetryOptions{
		MaxRetries:    maxTries - 1,
		RetryDelay:    r.reader.options.Limits.RetryDelay,
		MaxRetryDelay: maxRetryWait,
		ShouldRetry:   shouldRetry,
	})).Next()
	if err != nil {
		last = asFailure(err)
	}
	if ctx.Err() == nil {
		r.breaker.note(call.kind(), last)
	}
	if last != nil {
		return nil, last
	}
	return resp, nil
}

// retryAfter reads the headers that the SDK's retry policy will wait for, in its order.
func retryAfter(resp *http.Response) time.Duration {
	if resp == nil {
		return 0
	}
	for _, header := range []struct {
		name string
		unit time.Duration
	}{{"Retry-After-Ms", time.Millisecond}, {"X-Ms-Retry-After-Ms", time.Millisecond}, {"Retry-After", time.Second}} {
		if n, err := strconv.Atoi(resp.Header.Get(header.name)); err == nil && n > 0 {
			return time.Duration(min(n, 1<<30)) * header.unit
		}
	}
	if at, err := http.ParseTime(resp.Header.Get("Retry-After")); err == nil {
		return min(max(time.Until(at), 0), 24*time.Hour)
	}
	return 0
}
