package kube

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/internal/state/decode"
)

const (
	// pageSize is kubectl's.
	pageSize = "500"
	// listStarts is how often a list is begun when its continue token goes bad.
	listStarts = 3
)

// listing names one list.
type listing struct {
	state.Kind
	version, namespace, selector string
	// begun, if set, is called on each first page.
	begun func()
}

// path is the URL path of the collection.
func (l listing) path() string {
	root, namespace := "/apis", ""
	if l.Group == "" {
		root = "/api"
	}
	if l.namespace != "" {
		namespace = "namespaces/" + l.namespace
	}
	return path.Join(root, l.Group, l.version, namespace, l.Plural)
}

// fromCache reports whether the API server's watch cache may answer, as it does
// for the controllers. These two kinds have an object for each instance, and
// decoding them from etcd is most of a large run. The other kinds are read
// through etcd, so a server that is cut off from it still fails the run.
func (l listing) fromCache() bool {
	return perMachine(l.Kind)
}

// list returns every object of the listing, or none.
func (c *client) list(ctx context.Context, l listing) (state.Kubernetes, *failure) {
	for start := 1; ; start++ {
		objects, failed := c.listPages(ctx, l)
		if failed == nil || failed.status != http.StatusGone || start == listStarts {
			return objects, failed.needing("list", l.Kind, scopeOf(l.namespace))
		}
	}
}

// listPages holds one page in memory at a time, and decodes only a page that
// arrived whole, so that trying a page again changes nothing.
func (c *client) listPages(ctx context.Context, l listing) (state.Kubernetes, *failure) {
	var collected state.State
	builder := decode.NewBuilder(&collected)
	query := url.Values{"limit": {pageSize}}
	if l.selector != "" {
		query.Set("labelSelector", l.selector)
	}
	if l.fromCache() {
		// Unlike resourceVersion 0, this keeps the answer paged.
		query.Set("resourceVersion", "1")
		query.Set("resourceVersionMatch", "NotOlderThan")
	}
	seen := map[string]bool{}
	for range c.reader.limits.pages {
		page, failed := get(ctx, c, request{path: l.path(), query: query}, l.parsePage)
		if failed != nil {
			// Only a first page can say that the kind is not installed.
			failed.notFound = failed.notFound && len(seen) == 0
			return state.Kubernetes{}, failed
		}
		if len(seen) == 0 && l.begun != nil {
			l.begun()
		}
		if failed := l.add(builder, page.Items...); failed != nil {
			return state.Kubernetes{}, failed
		}
		token := page.Metadata.Continue
		if token == "" {
			return collected.Kubernetes, nil
		}
		if seen[token] {
			failed := permanent("the server's continue token loops; check any proxy in front of it")
			failed.status = http.StatusGone // a fresh start may cure it, as it does an expired one
			return state.Kubernetes{}, failed
		}
		seen[token] = true
		query.Set("continue", token)
		query.Del("resourceVersion")
		query.Del("resourceVersionMatch")
	}
	return state.Kubernetes{}, permanent("the list did not end after %d pages", len(seen))
}

type page struct {
	Kind     string `json:"kind"`
	Metadata struct {
		Continue string `json:"continue"`
	} `json:"metadata"`
	Items []document `json:"items"`
}

// document is an object with its type taken off, since the items of a built-in
// list come without one.
type document struct {
	APIVersion string         `json:"apiVersion"`
	Kind       string         `json:"kind"`
	Rest       jsontext.Value `json:",embed"` //nolint:staticcheck // the linter knows this option by its old name only
}

// lenient accepts what the API server accepts and stores.
var lenient = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

func (l listing) parsePage(body io.Reader) (page, error) {
	var p page
	if err := json.UnmarshalRead(body, &p, lenient); err != nil {
		return page{}, notJSON(err)
	}
	if p.Kind != l.Name+"List" {
		return page{}, fmt.Errorf("it is not a %sList", l.Name)
	}
	for _, item := range p.Items {
		if len(item.Rest) == 0 || item.Kind != "" && item.Kind != l.Name {
			return page{}, fmt.Errorf("an item is not a %s", l.Name)
		}
	}
	return p, nil
}

func (l listing) parseObject(body io.Reader) (document, error) {
	var d document
	if err := json.UnmarshalRead(body, &d, lenient); err != nil {
		return document{}, notJSON(err)
	}
	if d.Kind != l.Name || len(d.Rest) == 0 {
		return document{}, fmt.Errorf("it is not a %s", l.Name)
	}
	return d, nil
}

// notJSON words a parser's error without quoting the body.
func notJSON(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("it is cut short")
	}
	return errors.New("it is not whole Kubernetes JSON")
}

// add decodes documents of the listing's kind.
func (l listing) add(builder *decode.Builder, documents ...document) *failure {
	typed := fmt.Appendf(nil, `{"apiVersion":%q,"kind":%q,`, path.Join(l.Group, l.version), l.Name)
	for _, d := range documents {
		whole := append(typed[:len(typed):len(typed)], d.Rest[1:]...)
		if _, err := builder.Add(whole, state.Source{}); err != nil {
			cause := err.Error()
			if explained, ok := errors.AsType[*decode.Error](err); ok {
				cause = explained.Cause // its advice is about files
			}
			return permanent("cannot decode an object: %s", cause)
		}
	}
	return nil
}

// object returns one object of the listing, by name.
func (c *client) object(ctx context.Context, l listing, name string) (document, *failure) {
	d, failed := get(ctx, c, request{path: l.path() + "/" + name}, l.parseObject)
	return d, failed.needing("get", l.Kind, "named "+name+" "+scopeOf(l.namespace))
}
