package kube

import (
	"errors"
	"net/http"
	"strings"
	"testing"
)

func TestGuard(t *testing.T) {
	f, stranger := newManagement(t), newFake(t)
	f.intercept = func(w http.ResponseWriter, r *http.Request) bool {
		if r.URL.Path == "/moved" {
			http.Redirect(w, r, stranger.URL+"/apis", http.StatusFound)
		}
		return r.URL.Path == "/moved"
	}
	// Unlike the Reader's own, this client follows redirects.
	client := &http.Client{Transport: f.reader(t, Options{}).management.http.Transport}
	for _, c := range []struct {
		method, url, upgrade string
		refused              bool
		arrivals             int
	}{
		{"GET", f.URL + "/apis", "", false, 1},
		{"GET", f.URL + "/api/v1/namespaces/watch/secrets/watch", "", false, 1},
		{"GET", f.URL + "/apis/apps/v1/namespaces/watch/deployments", "", false, 1},
		{"POST", f.URL + "/apis", "", true, 0},
		{"PUT", f.URL + "/apis", "", true, 0},
		{"PATCH", f.URL + "/apis", "", true, 0},
		{"DELETE", f.URL + "/apis", "", true, 0},
		{"HEAD", f.URL + "/apis", "", true, 0},
		{"GET", f.URL + "/api/v1/nodes?watch=1", "", true, 0},
		{"GET", f.URL + "/api/v1/watch/nodes", "", true, 0},
		{"GET", f.URL + "/apis/apps/v1/watch/deployments", "", true, 0},
		{"GET", f.URL + "/api/v1/namespaces/a/pods/b/exec", "websocket", true, 0},
		{"GET", strings.Replace(f.URL, "https", "http", 1) + "/apis", "", true, 0},
		{"GET", stranger.URL + "/apis", "", true, 0},
		{"GET", f.URL + "/moved", "", true, 1},
	} {
		before := f.sent("")
		request, err := http.NewRequestWithContext(t.Context(), c.method, c.url, nil)
		check(t, err)
		if c.upgrade != "" {
			request.Header.Set("Upgrade", c.upgrade)
		}
		response, err := client.Do(request)
		if err == nil {
			response.Body.Close()
		}
		if errors.Is(err, errRefused) != c.refused {
			t.Errorf("%s %s: got %v", c.method, c.url, err)
		}
		wantCount(t, c.method+" "+c.url, f.sent("")-before, c.arrivals)
	}
	wantCount(t, "requests to another host", stranger.sent(""), 0)
}
