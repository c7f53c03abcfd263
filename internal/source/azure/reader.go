// Package azure reads scale sets, VMs, operations, images and quota from Azure
// Resource Manager into a State. It sends only GET, only to one host per cloud,
// and records how every read ended.
package azure

import (
	"cmp"
	"context"
	"net/http"
	"sync"

	"github.com/capz-doctor/capz-doctor/internal/state"
)

// Reader reads Azure. Tokens and pacing carry over from one Read to the next.
type Reader struct {
	options Options
	// host is empty when each cloud's own ARM host is used.
	host      string
	transport *http.Transport

	mu      sync.Mutex
	signIns map[string]*signIn
	pacers  map[string]*pacer
	clients map[string]*client
	// lookUps maps a key to a lookUp.
	lookUps sync.Map

	// output serialises Log and Progress.
	output sync.Mutex
}

// NewReader validates the options. It touches no network and starts no program.
func NewReader(options Options) (*Reader, error) {
	options.Auth = cmp.Or(options.Auth, authAuto)
	options.Limits = options.Limits.withDefaults()
	if err := checkAuth(options.Auth); err != nil {
		return nil, err
	}
	host, err := endpointHost(options.Endpoint)
	if err != nil {
		return nil, err
	}
	transport, err := newTransport(options.RootCAs)
	if err != nil {
		return nil, err
	}
	return &Reader{
		options:   options,
		host:      host,
		transport: transport,
		signIns:   map[string]*signIn{},
		pacers:    map[string]*pacer{},
		clients:   map[string]*client{},
	}, nil
}

// Read appends what it reads to st.Azure, and exactly one Read per want to
// st.Reads, also when ctx ends. A want that st has a Read for is not read again.
func (r *Reader) Read(ctx context.Context, st *state.State, wants state.Wants) {
	wants = unread(st, wants)
	run := &run{reader: r, total: wants.Len(), narrowed: st.Scope != state.Scope{}}

	// Every client is made before any request, so that a sign-in knows all its subscriptions.
	var tasks []func()
	for c, targets := range run.byClient(state.ReadScaleSet, wants.ScaleSets) {
		tasks = append(tasks, func() { run.readScaleSets(ctx, c, targets) })
	}
	for c, targets := range run.byClient(state.ReadVM, wants.VMs) {
		tasks = append(tasks, func() { run.readVMs(ctx, c, targets) })
	}
	add := func(subject state.Subject, key string, account state.Account, read func(*client) error) {
		c, err := r.clientFor(account)
		if err != nil {
			run.finish(subject, key, err)
			return
		}
		tasks = append(tasks, func() { run.finish(subject, key, read(c)) })
	}
	for _, want := range wants.Operations {
		add(state.ReadOperation, state.Key(want.ID), want.Account, func(c *client) error { return run.readOperation(ctx, c, want) })
	}
	for _, want := range wants.Images {
		add(state.ReadImage, want.Key(), want.Account, func(c *client) error { return run.readImage(ctx, c, want) })
	}
	for _, want := range wants.Listings {
		add(state.ReadListing, want.Key(), want.Account, func(c *client) error { return run.readListing(ctx, c, want) })
	}
	for _, want := range wants.Quotas {
		add(state.ReadQuota, want.Key(), want.Account, func(c *client) error { return run.readQuota(ctx, c, want) })
	}
	each(tasks, func(task func()) { task() })
	run.readViews(ctx)
	run.appendTo(st)
}

// Close drops the idle connections.
func (r *Reader) Close() { r.transport.CloseIdleConnections() }

func (r *Reader) log(line string) {
	if r.options.Log == nil {
		return
	}
	r.output.Lock()
	defer r.output.Unlock()
	r.options.Log(oneLine(line))
}

// each runs do on every item at once. The clients bound the requests in flight.
func each[T any](items []T, do func(T)) {
	var group sync.WaitGroup
	for _, item := range items {
		group.Go(func() { do(item) })
	}
	group.Wait()
}
