package kube

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/capz-doctor/capz-doctor/internal/state"
)

// site is a kind of read at which a fault can strike.
type site struct {
	name, pathEnd string
	laterPage     bool
	// key is the Read that a persistent fault fails; listKind is set for a list.
	key, listKind string
}

var sites = []site{
	{name: "discovery", pathEnd: "/apis"},
	{"first page", "/machines", false, state.KindMachine, "MachineList"},
	{"later page", "/machines", true, state.KindMachine, "MachineList"},
	{"Secret", "/one-kubeconfig", false, "default/one", ""},
	{"Nodes", "/nodes", false, "default/one", "NodeList"},
	{"later Nodes", "/nodes", true, "default/one", "NodeList"},
}

// strike is one request that meets a fault.
type strike struct {
	http.ResponseWriter
	request          *http.Request
	site             site
	count            int64
	server, stranger *fake
}

type fault struct {
	name   string
	answer func(strike)
	// why is in the Why of a read that fails.
	why string
	// final means that the request is not sent again.
	final bool
}

func status(code int, retryAfter string) func(strike) {
	return func(s strike) {
		s.Header().Set("Retry-After", retryAfter)
		writeStatus(s, code)
	}
}

func body(text string) func(strike) { return func(s strike) { _, _ = io.WriteString(s, text) } }

func emptyPage(s strike, token string) {
	writeJSON(s, object{"kind": s.site.listKind, "items": []object{}, "metadata": object{"continue": token}})
}

func halfAnswer(s strike) {
	whole := httptest.NewRecorder()
	s.server.answer(whole, s.request)
	_, _ = s.Write(whole.Body.Bytes()[:whole.Body.Len()*2/3])
	s.ResponseWriter.(http.Flusher).Flush()
}

var faults = []fault{
	{name: "401", answer: status(401, ""), why: "sign in again"},
	{name: "403", answer: status(403, ""), why: "ask for permission to", final: true},
	{name: "404", answer: status(404, ""), final: true},
	{name: "404 from a proxy", answer: func(s strike) { http.NotFound(s, s.request) }, why: "other than Kubernetes"},
	{name: "429", answer: status(429, ""), why: "429"},
	{name: "429 for an hour", answer: status(429, "3600"), why: "wait of 1h", final: true},
	{name: "500", answer: status(500, ""), why: "500"},
	{name: "hang", answer: func(s strike) { <-s.request.Context().Done() }, why: "no answer within"},
	{name: "hang in the body", answer: func(s strike) { halfAnswer(s); <-s.request.Context().Done() }, why: "no answer within"},
	{name: "reset", answer: func(strike) { panic(http.ErrAbortHandler) }, why: "connection broke"},
	{name: "reset in the body", answer: func(s strike) { halfAnswer(s); panic(http.ErrAbortHandler) }},
	{name: "cut body", answer: halfAnswer, why: "cut short"},
	{name: "no body", answer: body(""), why: "bad body"},
	{name: "HTML", answer: body("<html>hidden</html>"), why: "bad body"},
	{name: "empty object", answer: body("{}"), why: "bad body"},
	{name: "list of another kind", answer: body(`{"kind":"PodList","items":[]}`), why: "bad body"},
	{name: "item of another kind", why: "bad body", answer: func(s strike) {
		writeJSON(s, object{"kind": s.site.listKind, "items": []object{{"kind": "Pod", "metadata": object{"name": "a"}}}})
	}},
	{name: "redirect", why: "redirect", answer: func(s strike) {
		http.Redirect(s, s.request, s.stranger.URL+s.request.URL.Path, http.StatusTemporaryRedirect)
	}},
}

// pagingFaults need a list.
var pagingFaults = []fault{
	{name: "expired token", answer: status(410, ""), why: "410"},
	{name: "looping token", why: "loops", answer: func(s strike) { emptyPage(s, "0"+strings.TrimLeft(s.request.URL.Query().Get("continue"), "0")) }},
	{name: "empty pages", why: "did not end", answer: func(s strike) {
		emptyPage(s, strings.Repeat("0", int(s.count))+strings.TrimLeft(s.request.URL.Query().Get("continue"), "0"))
	}},
}

// readWithFault reads a management cluster and a workload cluster while the
// fault strikes up to so many times.
func readWithFault(t *testing.T, at site, f fault, times int64) (*state.State, int64) {
	management, workload, stranger := newManagement(t), newWorkload(t), newFake(t)
	management.addKubeconfigSecret(t, "one", workload.kubeconfig())
	var count atomic.Int64
	for _, server := range []*fake{management, workload} {
		server.intercept = func(w http.ResponseWriter, r *http.Request) bool {
			continued := r.URL.Query().Has("continue")
			pagesOn := continued && (f.name == "looping token" || f.name == "empty pages")
			if !strings.HasSuffix(r.URL.Path, at.pathEnd) || continued != at.laterPage && !pagesOn || count.Add(1) > times {
				return false
			}
			f.answer(strike{w, r, at, count.Load(), server, stranger})
			return true
		}
	}
	reader := management.reader(t, Options{Log: func(line string) { wantLine(t, line) }})
	reader.limits.pages = 10
	if strings.HasPrefix(f.name, "hang") {
		reader.limits.answer, reader.limits.quickAnswer = time.Second, time.Second
	}
	st := &state.State{}
	check(t, reader.Read(t.Context(), st))
	reader.ReadNodes(t.Context(), st, []Workload{{Namespace: "default", Cluster: "one"}})
	wantCount(t, "requests to another host", stranger.sent(""), 0)
	st.Kubeconfig = ""
	return st, count.Load()
}

func TestFaults(t *testing.T) {
	clean, _ := readWithFault(t, sites[0], fault{}, 0)
	wantCount(t, "Machines", len(clean.Kubernetes.Machines), 5)
	wantCount(t, "Nodes", len(clean.Kubernetes.Nodes), 3)

	// Hangs overlap with each other, whatever -parallel says, and with nothing else.
	var hangs []func()
	for _, at := range sites {
		all := faults
		if at.listKind != "" {
			all = append(all[:len(all):len(all)], pagingFaults...)
		}
		for _, f := range all {
			for duration, times := range map[string]int64{"once": 1, "persistent": 1000} {
				run := func() {
					t.Run(path.Join(at.name, f.name, duration), func(t *testing.T) { testFault(t, clean, at, f, times) })
				}
				if strings.HasPrefix(f.name, "hang") {
					hangs = append(hangs, run)
				} else {
					run()
				}
			}
		}
	}
	var running sync.WaitGroup
	for _, run := range hangs {
		running.Go(run)
	}
	running.Wait()
}

func testFault(t *testing.T, clean *state.State, at site, f fault, times int64) {
	got, strikes := readWithFault(t, at, f, times)
	if strikes == 0 || f.final && strikes > 1 {
		t.Errorf("the request was sent %d times", strikes)
	}
	want := *clean
	// Without discovery the lists find their own way, so nothing changes.
	if at.key != "" && (f.final || times > 1) {
		failed := wantRead(t, got, at.key, state.Failed, f.why)
		want.Reads = nil
		for _, read := range clean.Reads {
			if read.Key == at.key {
				read = failed
			}
			want.Reads = append(want.Reads, read)
		}
		if at.key == state.KindMachine {
			want.Kubernetes.Machines = nil
		} else {
			want.Kubernetes.Nodes = nil
		}
	}
	if diff := cmp.Diff(&want, got); diff != "" {
		t.Error(diff)
	}
}

func TestShortRetryAfterIsObeyed(t *testing.T) {
	t.Parallel()
	f := newManagement(t)
	f.intercept = func(w http.ResponseWriter, r *http.Request) bool {
		if !strings.HasSuffix(r.URL.Path, "/clusters") || f.sent("/clusters") > 1 {
			return false
		}
		w.Header().Set("Retry-After", "1")
		writeStatus(w, http.StatusTooManyRequests)
		return true
	}
	reader := f.reader(t, Options{})
	reader.limits.firstPause = 24 * time.Hour // so only the header can bring a second try
	st := &state.State{}
	check(t, reader.Read(t.Context(), st))
	wantRead(t, st, state.KindCluster, state.OK)
}

func TestLaterPageNotFoundIsNotAbsent(t *testing.T) {
	f := newManagement(t)
	f.oldDiscovery = true
	f.intercept = func(w http.ResponseWriter, r *http.Request) bool {
		if r.URL.Query().Has("continue") {
			writeStatus(w, http.StatusNotFound)
		}
		return r.URL.Query().Has("continue")
	}
	wantRead(t, f.read(t, Options{}), state.KindMachine, state.Failed, "404")
}

func TestUndecodableObjectFailsItsList(t *testing.T) {
	f := newManagement(t)
	f.add(state.KindMachine, "default", "odd", object{"spec": []int{1}})
	st := f.read(t, Options{})
	wantRead(t, st, state.KindMachine, state.Failed, "cannot decode", "spec")
	wantCount(t, "Machines", len(st.Kubernetes.Machines), 0)
}

func TestEndOfContextFailsTheRemainingReads(t *testing.T) {
	for name, stall := range map[string]func(http.ResponseWriter, *http.Request){
		"in a request": func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
		"in a pause":   func(w http.ResponseWriter, _ *http.Request) { writeStatus(w, 500) },
	} {
		t.Run(name, func(t *testing.T) {
			f := newManagement(t)
			f.intercept = func(w http.ResponseWriter, r *http.Request) bool {
				if r.URL.Query().Has("continue") {
					stall(w, r)
				}
				return r.URL.Query().Has("continue")
			}
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			reader := f.reader(t, Options{Progress: func(done, total int) {
				if onlyMachinesAndIdentitiesLeft := done == total-2; onlyMachinesAndIdentitiesLeft {
					cancel()
				}
			}})
			reader.limits.answer, reader.limits.firstPause = 24*time.Hour, 5*time.Minute
			st := &state.State{}
			check(t, reader.Read(ctx, st))
			reader.ReadNodes(ctx, st, []Workload{{Namespace: "default", Cluster: "one"}})
			wantRead(t, st, state.KindCluster, state.OK)
			for _, key := range []string{state.KindMachine, state.KindIdentity, "default/one"} {
				wantRead(t, st, key, state.Failed, "--timeout")
			}
			wantCount(t, "Machines", len(st.Kubernetes.Machines), 0)
		})
	}
}

type transportFunc func(*http.Request) (*http.Response, error)

func (f transportFunc) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func TestTimeoutDoesNotWaitForACredentialPlugin(t *testing.T) {
	reader := newManagement(t).reader(t, Options{})
	reader.management.http.Transport = transportFunc(func(*http.Request) (*http.Response, error) {
		<-t.Context().Done()
		return nil, fmt.Errorf("the test is over: %w", t.Context().Err())
	})
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	err := reader.Read(ctx, &state.State{})
	wantError(t, err, "--timeout ran out")
	if !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("%v does not match the context's error", err)
	}
}
