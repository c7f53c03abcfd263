package kube

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/client-go/rest"
)

// limits bound what one read may cost.
type limits struct {
	// connect is the time to reach a server. answer is the time from then to the
	// end of the body, and quickAnswer the same for discovery.
	connect, answer, quickAnswer time.Duration
	// firstPause is the pause before the second try. longestPause is the longest
	// Retry-After that is waited for.
	firstPause, longestPause time.Duration
	pages                    int
}

var defaultLimits = limits{
	connect:      7 * time.Second,
	answer:       20 * time.Second,
	quickAnswer:  5 * time.Second,
	firstPause:   250 * time.Millisecond,
	longestPause: 10 * time.Second,
	pages:        10_000,
}

// maxBody is far above any page of real objects.
const maxBody = 256 << 20

// client sends GET requests to one API server. It uses client-go for TLS and
// credentials only. Measured against this client, client-go's dynamic client and
// pager take 4.5 times the CPU to list Machines, lose the whole list to one 500,
// reset or cut page, and end the list without an error on a page of another kind.
type client struct {
	name   string
	base   *url.URL
	http   *http.Client
	reader *Reader
}

func (r *Reader) newClient(name string, config *rest.Config) (*client, error) {
	base, _, err := rest.DefaultServerUrlFor(config)
	if err != nil {
		return nil, err
	}
	config.UserAgent = "capz-doctor"
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return guard{server: base, next: next} })
	transport, err := rest.TransportFor(config)
	if err != nil {
		return nil, err
	}
	// An API server redirects none of these reads, so a redirect is never the answer.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &client{name: name, base: base, reader: r, http: &http.Client{Transport: transport, CheckRedirect: stay}}, nil
}

func (c *client) close() { utilnet.CloseIdleConnectionsFor(c.http.Transport) }

// request is one GET.
type request struct {
	path   string
	query  url.Values
	accept string
	// quick marks an answer that the server has ready in memory.
	quick bool
}

// get sends the request until parse accepts the body or another try cannot help.
func get[T any](ctx context.Context, c *client, req request, parse func(io.Reader) (T, error)) (T, *failure) {
	limits := c.reader.limits
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval, pauses.Multiplier = limits.firstPause, 2
	var last *failure
	tries := 0
	value, err := backoff.Retry(ctx, func() (value T, _ error) {
		tries++
		value, last = try(ctx, c, req, parse)
		switch {
		case last == nil:
			return value, nil
		case tries >= last.tries || last.retryAfter > limits.longestPause:
			return value, backoff.Permanent(last)
		case last.retryAfter > 0:
			return value, &backoff.RetryAfterError{Duration: last.retryAfter}
		}
		return value, last
	}, backoff.WithBackOff(pauses))
	if err != nil && ctx.Err() != nil {
		return value, cutShort(ctx)
	}
	return value, last
}

// try makes one attempt. It does not wait for the attempt once ctx has ended,
// because client-go cannot interrupt a credential plugin.
func try[T any](ctx context.Context, c *client, req request, parse func(io.Reader) (T, error)) (T, *failure) {
	var value, none T
	if ctx.Err() != nil {
		return none, cutShort(ctx)
	}
	started := time.Now()
	done := make(chan *failure, 1)
	go func() {
		done <- c.exchange(ctx, req, func(body io.Reader) (err error) {
			value, err = parse(body)
			return err
		})
	}()
	select {
	case <-ctx.Done():
		return none, cutShort(ctx)
	case failed := <-done:
		outcome := "200 OK"
		if failed != nil {
			outcome = failed.why
		}
		c.reader.log(c.name+":", "GET", req.path, "("+time.Since(started).Round(time.Millisecond).String()+"):", outcome)
		return value, failed
	}
}

// The stages of an exchange. They tell a failed sign-in from a network fault.
const (
	stageSigningIn int32 = iota
	stageConnecting
	stageConnected
)

func (c *client) exchange(ctx context.Context, req request, parse func(io.Reader) error) *failure {
	limits := c.reader.limits
	answerTime := limits.answer
	if req.quick {
		answerTime = limits.quickAnswer
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	// The clock starts only with the connection: a person may be signing in before that.
	clock := time.AfterFunc(time.Hour, func() { cancel(errTooSlow) })
	defer clock.Stop()
	var stage atomic.Int32
	traced := httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GetConn: func(string) { stage.Store(stageConnecting); clock.Reset(limits.connect) },
		GotConn: func(httptrace.GotConnInfo) { stage.Store(stageConnected); clock.Reset(answerTime) },
	})
	tooSlow := func() bool { return errors.Is(context.Cause(ctx), errTooSlow) }

	target := c.base.JoinPath(req.path)
	target.RawQuery = req.query.Encode()
	httpRequest, err := http.NewRequestWithContext(traced, http.MethodGet, target.String(), nil)
	if err != nil {
		return permanent("cannot form the request: %v", withoutURL(err))
	}
	httpRequest.Header.Set("Accept", cmp.Or(req.accept, "application/json"))
	response, err := c.http.Do(httpRequest)
	switch {
	case err == nil:
		defer response.Body.Close()
	case errors.Is(err, errRefused):
		return permanent("%v", withoutURL(err))
	case stage.Load() == stageSigningIn:
		return noCredentials(err)
	case stage.Load() == stageConnecting && tooSlow():
		return unreachable(fmt.Errorf("no connection within %s", limits.connect), 1)
	case stage.Load() == stageConnecting:
		return unreachable(err, usualTries)
	case tooSlow():
		return noAnswer(answerTime)
	default:
		return transient("the connection broke: %v", withoutURL(err))
	}
	if response.StatusCode != http.StatusOK {
		return rejection(response)
	}
	switch err := parse(io.LimitReader(response.Body, maxBody)); {
	case err == nil:
		return nil
	case tooSlow():
		return noAnswer(answerTime)
	default:
		return transient("the server sent a bad body: %v", err)
	}
}

var errTooSlow = errors.New("too slow")

// withoutURL drops the URL, with its continue token, that net/http puts in an error.
func withoutURL(err error) error {
	if urlError, ok := errors.AsType[*url.Error](err); ok {
		return urlError.Err
	}
	return err
}
