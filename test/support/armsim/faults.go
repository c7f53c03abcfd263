package armsim

import (
	"bytes"
	"crypto/tls"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// Fault replaces the answers to some requests. A field that is zero matches every request.
type Fault struct {
	Route Route
	// Path must be part of the request's path, in any letter case.
	Path string
	// Continued matches only pages after the first.
	Continued bool
	// Times is how many requests it strikes; 0 means all.
	Times  int
	Effect Effect

	struck int
}

// Effect is what a Fault does to a request.
type Effect struct{ apply func(*exchange) }

// Inject adds a fault. Of those that match a request, the earliest strikes.
func (s *Server) Inject(fault Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults = append(s.faults, &fault)
}

// ClearFaults removes every fault.
func (s *Server) ClearFaults() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults = nil
}

func (s *Server) faultFor(req Request) Effect {
	for _, f := range s.faults {
		if (f.Route == "" || f.Route == req.Route) && (req.Continued || !f.Continued) && (f.Times == 0 || f.struck < f.Times) &&
			strings.Contains(strings.ToLower(req.Path), strings.ToLower(f.Path)) {
			f.struck++
			return f.Effect
		}
	}
	return Effect{}
}

// Error answers with an ARM error. Its message differs every time, as Azure's do.
func Error(status int, code string) Effect {
	return Effect{func(x *exchange) {
		x.send(armError(status, code, "Injected fault. Tracking ID: "+strconv.Itoa(x.entry)))
	}}
}

// Throttle answers with Compute's 429 for a budget of the one resource, or of the subscription if the request lists many.
func Throttle(retryAfter time.Duration) Effect {
	return Effect{func(x *exchange) {
		if x.resource() == "" {
			throttle(retryAfter, "SubscriptionMaximum").apply(x)
		} else {
			throttle(retryAfter, "Resource").apply(x)
		}
	}}
}

// ThrottleSubscription answers with Compute's 429 for a budget of the whole subscription.
func ThrottleSubscription(retryAfter time.Duration) Effect {
	return throttle(retryAfter, "SubscriptionMaximum")
}

func throttle(retryAfter time.Duration, budget string) Effect {
	return Effect{func(x *exchange) {
		x.w.Header().Set(budgetsHeader, "Microsoft.Compute/"+x.route.policy+budget+";0")
		if retryAfter%time.Second == 0 {
			x.w.Header().Set("Retry-After", strconv.Itoa(int(retryAfter/time.Second)))
		} else {
			x.w.Header().Set("Retry-After-Ms", strconv.FormatInt(retryAfter.Milliseconds(), 10))
		}
		x.send(computeThrottled(x.route.policy))
	}}
}

// Body answers with any text, as a proxy might.
func Body(status int, text string) Effect {
	return Effect{func(x *exchange) { x.send(reply{status: status, body: [][]byte{[]byte(text)}}) }}
}

// Hang never answers.
func Hang() Effect {
	return Effect{func(x *exchange) {
		select {
		case <-x.req.Context().Done():
		case <-x.server.closed:
		}
		panic(http.ErrAbortHandler)
	}}
}

// Reset drops the connection with a TCP reset.
func Reset() Effect {
	return Effect{func(x *exchange) {
		conn, _, err := http.NewResponseController(x.w).Hijack()
		if err != nil {
			panic(http.ErrAbortHandler)
		}
		tcp := conn.(*tls.Conn).NetConn().(*net.TCPConn)
		_ = tcp.SetLinger(0)
		_ = tcp.Close()
	}}
}

// CutBody sends half of the true answer and closes the connection.
func CutBody() Effect {
	return Effect{func(x *exchange) {
		answer := x.answer()
		body := bytes.Join(answer.body, nil)
		x.sendHeader(answer.status, len(body))
		_, _ = x.w.Write(body[:len(body)/2])
	}}
}

// EmptyPage answers with no items and a link to the page that was asked for.
func EmptyPage() Effect {
	return Effect{func(x *exchange) {
		x.send(pageOf(nil, x.link(x.server.URL, x.query.Get(skipToken))+"&empty="+strconv.Itoa(x.entry)))
	}}
}

// LinkTo answers with no items and a next link on base. When the fault lasts and base is the server's own URL, the link loops.
func LinkTo(base string) Effect {
	return Effect{func(x *exchange) { x.send(pageOf(nil, x.link(base, "0"))) }}
}

// RedirectTo answers with a redirect to the same path and query on base.
func RedirectTo(base string) Effect {
	return Effect{func(x *exchange) {
		x.w.Header().Set("Location", base+x.req.URL.RequestURI())
		x.send(reply{status: http.StatusTemporaryRedirect})
	}}
}

// Before runs change, such as a Delete, and then answers truly.
func Before(change func()) Effect {
	return Effect{func(x *exchange) {
		change()
		x.send(x.answer())
	}}
}
