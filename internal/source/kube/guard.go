package kube

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

var errRefused = errors.New("refused to send the request")

// guard is the last stop before the network, below whatever adds credentials.
// It lets only plain GET requests to one server through.
type guard struct {
	server *url.URL
	next   http.RoundTripper
}

func (g guard) RoundTrip(request *http.Request) (*http.Response, error) {
	if objection := g.objection(request); objection != "" {
		if request.Body != nil {
			request.Body.Close()
		}
		return nil, fmt.Errorf("%w: %s", errRefused, objection)
	}
	return g.next.RoundTrip(request)
}

// WrappedRoundTripper lets client-go reach the connections underneath.
func (g guard) WrappedRoundTripper() http.RoundTripper { return g.next }

func (g guard) objection(request *http.Request) string {
	switch {
	case request.Method != http.MethodGet:
		return request.Method + " is not a read"
	case request.URL.Scheme != g.server.Scheme || request.URL.Host != g.server.Host:
		return "it names another host"
	case request.URL.Query().Has("watch") || g.isWatchPath(request.URL.Path):
		return "it is a watch"
	case request.Header.Get("Upgrade") != "":
		return "it opens a stream" // exec and port-forward are GET requests too
	}
	return ""
}

// isWatchPath recognises the old form of a watch, which has "watch" right after
// the version. Anywhere else the word is just a name.
func (g guard) isWatchPath(path string) bool {
	parts := strings.Split(strings.Trim(strings.TrimPrefix(path, g.server.Path), "/"), "/")
	at := slices.Index(parts, "watch")
	return parts[0] == "api" && at == 2 || parts[0] == "apis" && at == 3
}
