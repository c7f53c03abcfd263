// Package armsim simulates the part of Azure Resource Manager that capz-doctor
// reads, as a TLS server on loopback that the real SDK talks to. It is for
// tests only, and follows documentation and recorded traffic, not a live Azure.
package armsim

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
)

// Token is the only bearer token that the server accepts.
const Token = "armsim-token-0123456789abcdef"

// Options configures a Server. The zero value answers at once and never throttles.
type Options struct {
	// Latency delays every answer.
	Latency time.Duration
	// PageSize is the length of a page in every list; 0 means 50.
	PageSize int
	// UpperCaseGroups upper-cases the resource group in IDs, as Compute often does.
	UpperCaseGroups bool
	// BareExpandedVMs makes an expanded VM list give views without models.
	BareExpandedVMs bool
	// TerseListViews leaves messages and extensions out of the views in lists.
	TerseListViews bool
	// Reads is ARM's bucket for each subscription, such as ARMReads(). The zero value is no limit.
	Reads Bucket
	// Budgets are Compute's buckets for each subscription, by policy, such as ComputeBudgets().
	Budgets map[string]Bucket
}

// Server is a running simulator. Its methods are safe for concurrent use.
type Server struct {
	// URL is the endpoint, https://127.0.0.1:PORT.
	URL string

	tb      testing.TB
	options Options
	http    *httptest.Server
	closed  chan struct{}

	mu       sync.Mutex
	store    store
	role     Role
	faults   []*Fault
	levels   map[string]*level
	requests []Request
}

// Request is one entry of the request log.
type Request struct {
	Method string
	Path   string
	// RawQuery is the query as it arrived.
	RawQuery string
	// Route and Action are empty for a request that matches no route.
	Route  Route
	Action string
	// Continued is true for a page after the first.
	Continued bool
	// Status is 0 while there is no answer, and for a hang or a reset.
	Status int
}

// Start runs a server until the test ends.
func Start(tb testing.TB, options Options) *Server {
	tb.Helper()
	if options.PageSize == 0 {
		options.PageSize = 50
	}
	s := &Server{tb: tb, options: options, closed: make(chan struct{}), store: newStore(), levels: map[string]*level{}}
	s.http = httptest.NewUnstartedServer(http.HandlerFunc(s.serve))
	// Clients that give up mid-handshake are part of the tests.
	s.http.Config.ErrorLog = log.New(io.Discard, "", 0)
	own, err := certificate()
	if err != nil {
		tb.Fatal(err)
	}
	s.http.TLS = &tls.Config{Certificates: []tls.Certificate{own}}
	s.http.StartTLS()
	s.URL = s.http.URL
	tb.Cleanup(func() {
		close(s.closed)
		s.http.CloseClientConnections()
		s.http.Close()
	})
	return s
}

// RootCAs returns a pool that trusts the server.
func (s *Server) RootCAs() *x509.CertPool {
	pool := x509.NewCertPool()
	pool.AddCert(s.http.Certificate())
	return pool
}

// Credential is a stub that always gives Token.
type Credential struct{}

// GetToken implements azcore.TokenCredential.
func (Credential) GetToken(context.Context, policy.TokenRequestOptions) (azcore.AccessToken, error) {
	return azcore.AccessToken{Token: Token, ExpiresOn: time.Now().Add(time.Hour)}, nil
}

// Requests returns the log, in order of arrival.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Count returns how many requests took one of the routes, or the total when none is given.
func (s *Server) Count(routes ...Route) int {
	return len(slices.DeleteFunc(s.Requests(), func(r Request) bool { return len(routes) > 0 && !slices.Contains(routes, r.Route) }))
}

// Throttled returns how many requests were answered with 429.
func (s *Server) Throttled() int {
	return len(slices.DeleteFunc(s.Requests(), func(r Request) bool { return r.Status != http.StatusTooManyRequests }))
}

// exchange is one request on its way to an answer.
type exchange struct {
	server *Server
	w      http.ResponseWriter
	req    *http.Request
	query  url.Values
	// path is in lower case, and parts holds its segments.
	path  string
	parts []string
	route *route
	// entry is the index in the request log.
	entry int
}

func (x *exchange) subscription() string { return x.parts[1] }

func (s *Server) serve(w http.ResponseWriter, req *http.Request) {
	x := &exchange{server: s, w: w, req: req, query: req.URL.Query(), path: strings.ToLower(req.URL.Path)}
	x.parts = strings.Split(strings.Trim(x.path, "/"), "/")
	x.route = matchRoute(x.parts, x.query.Get("statusOnly") == "true")
	logged := Request{Method: req.Method, Path: req.URL.Path, RawQuery: req.URL.RawQuery, Continued: x.query.Has(skipToken)}
	if x.route != nil {
		logged.Route, logged.Action = x.route.name, x.route.action()
	}

	s.mu.Lock()
	x.entry = len(s.requests)
	s.requests = append(s.requests, logged)
	refusal := s.admit(x)
	var effect Effect
	if refusal == nil {
		effect = s.faultFor(logged)
	}
	s.mu.Unlock()

	select {
	case <-time.After(s.options.Latency):
	case <-req.Context().Done():
		return
	}
	switch {
	case refusal != nil:
		x.send(*refusal)
	case effect.apply != nil:
		effect.apply(x)
	default:
		x.send(x.answer())
	}
}

// admit returns what ARM's front door refuses a request with, or nil.
func (s *Server) admit(x *exchange) *reply {
	switch {
	case x.req.Header.Get("Authorization") != "Bearer "+Token:
		return new(armError(http.StatusUnauthorized, "InvalidAuthenticationToken", "The access token is invalid."))
	case x.req.Method != http.MethodGet:
		return new(armError(http.StatusMethodNotAllowed, "MethodNotAllowed", "The simulator serves only GET."))
	case x.route == nil:
		return new(armError(http.StatusNotFound, "InvalidResourceType", "The simulator has no such route."))
	case !x.query.Has("api-version"):
		return new(armError(http.StatusBadRequest, "MissingApiVersionParameter", "The api-version query parameter is required."))
	}
	return s.charge(x, time.Now())
}

// answer is the reply of a server without faults.
func (x *exchange) answer() reply {
	s := x.server
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case !s.store.subscriptions[x.subscription()]:
		return armError(http.StatusNotFound, "SubscriptionNotFound", "The subscription could not be found.")
	case !s.role.admits(x):
		return armError(http.StatusForbidden, "AuthorizationFailed", "The client may not perform action '"+x.route.action()+"' over scope '"+x.req.URL.Path+"'.")
	case x.parts[2] == "resourcegroups" && !s.store.groups[strings.Join(x.parts[:4], "/")]:
		return armError(http.StatusNotFound, "ResourceGroupNotFound", "The resource group could not be found.")
	}
	return x.route.answer(x)
}
