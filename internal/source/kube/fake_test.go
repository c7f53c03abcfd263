package kube

import (
	"encoding/json"
	"fmt"
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/httptest"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/capz-doctor/capz-doctor/internal/state"
)

const (
	fakeToken    = "token-of-the-fake-server"
	fakePageSize = 2
)

var fleetKinds = kindsWhere(func(kind state.Kind) bool { return kind.Use == state.ForFleet && kind.Group != state.GroupASO })

type object = map[string]any

// fake is an API server on loopback with just enough discovery and paging.
type fake struct {
	*httptest.Server
	mutex sync.Mutex
	kinds []*fakeKind
	// oldDiscovery makes /apis name groups and versions only.
	oldDiscovery bool
	// intercept answers a request itself by returning true.
	intercept func(http.ResponseWriter, *http.Request) bool
	requests  []string
}

type fakeKind struct {
	state.Kind
	version string
	objects []object
}

func newFake(t *testing.T) *fake {
	f := &fake{}
	f.Server = httptest.NewUnstartedServer(f)
	f.Config.ErrorLog = log.New(io.Discard, "", 0)
	f.EnableHTTP2 = true
	f.StartTLS()
	t.Cleanup(func() {
		f.CloseClientConnections()
		f.Close()
	})
	return f
}

// newManagement serves a Cluster, five Machines and CAPZ's controller.
func newManagement(t *testing.T) *fake {
	f := newFake(t)
	for _, kind := range append(slices.Clone(fleetKinds), deployments, crds) {
		f.serve(kind, kind.Versions[0])
	}
	f.serve(secrets, "v1")
	f.add(state.KindCluster, "default", "one", nil)
	for i := range 5 {
		f.add(state.KindMachine, "default", fmt.Sprint("machine-", i), nil)
	}
	f.add(state.KindDeployment, capzNamespace, capzController, nil, state.LabelProvider, "infrastructure-azure")
	return f
}

func newWorkload(t *testing.T) *fake {
	f := newFake(t)
	f.serve(nodes, "v1")
	for i := range 3 {
		f.add(state.KindNode, "", fmt.Sprint("node-", i), nil)
	}
	return f
}

func (f *fake) serve(kind state.Kind, version string) {
	f.kinds = append(f.kinds, &fakeKind{Kind: kind, version: version})
}

func (f *fake) kind(name string) *fakeKind {
	return f.kinds[slices.IndexFunc(f.kinds, func(k *fakeKind) bool { return k.Name == name })]
}

func (f *fake) uninstall(kindOrGroup string) {
	f.kinds = slices.DeleteFunc(f.kinds, func(k *fakeKind) bool { return k.Name == kindOrGroup || k.Group == kindOrGroup })
}

func (f *fake) add(kind, namespace, name string, fields object, label ...string) {
	metadata := object{"name": name, "namespace": namespace, "resourceVersion": "1"}
	set := labels.Set{}
	for pair := range slices.Chunk(label, 2) {
		set[pair[0]] = pair[1]
	}
	metadata["labels"] = set
	added := object{"metadata": metadata}
	maps.Copy(added, fields)
	f.kind(kind).objects = append(f.kind(kind).objects, added)
}

func (f *fake) addKubeconfigSecret(t *testing.T, cluster string, config *clientcmdapi.Config) {
	value, err := clientcmd.Write(*config)
	check(t, err)
	f.add("Secret", "default", cluster+"-kubeconfig", object{"data": object{"value": value}})
}

func (f *fake) sent(part string) int {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	return len(slices.DeleteFunc(slices.Clone(f.requests), func(r string) bool { return !strings.Contains(r, part) }))
}

func (f *fake) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	f.mutex.Lock()
	f.requests = append(f.requests, r.Method+" "+r.URL.RequestURI())
	f.mutex.Unlock()
	switch {
	case r.Header.Get("Authorization") != "Bearer "+fakeToken:
		writeStatus(w, http.StatusUnauthorized)
	case f.intercept == nil || !f.intercept(w, r):
		f.answer(w, r)
	}
}

func (f *fake) answer(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Audit-Id", "1")
	if r.URL.Path == "/apis" {
		writeJSON(w, f.discovery())
		return
	}
	namespace := ""
	if _, after, ok := strings.Cut(r.URL.Path, "/namespaces/"); ok {
		namespace, _, _ = strings.Cut(after, "/")
	}
	for _, kind := range f.kinds {
		collection := listing{Kind: kind.Kind, version: kind.version, namespace: namespace}.path()
		if r.URL.Path == collection {
			writeJSON(w, kind.page(r, namespace))
			return
		}
		for _, o := range kind.objects {
			metadata := o["metadata"].(object)
			if metadata["namespace"] == namespace && r.URL.Path == fmt.Sprint(collection, "/", metadata["name"]) {
				writeJSON(w, kind.typed(o))
				return
			}
		}
	}
	http.NotFound(w, r)
}

func (k *fakeKind) typed(o object) object {
	typed := object{"apiVersion": path.Join(k.Group, k.version), "kind": k.Name}
	maps.Copy(typed, o)
	return typed
}

func (k *fakeKind) page(r *http.Request, namespace string) object {
	items := []object{}
	for _, o := range k.objects {
		metadata := o["metadata"].(object)
		selector, err := labels.Parse(r.URL.Query().Get("labelSelector"))
		if err != nil {
			panic(err)
		}
		if namespace != "" && metadata["namespace"] != namespace || !selector.Matches(metadata["labels"].(labels.Set)) {
			continue
		}
		if name, given := strings.CutPrefix(r.URL.Query().Get("fieldSelector"), "metadata.name="); given && metadata["name"] != name {
			continue
		}
		if isCustom := strings.Contains(k.Group, "."); isCustom {
			o = k.typed(o)
		}
		items = append(items, o)
	}
	start, _ := strconv.Atoi(r.URL.Query().Get("continue"))
	end, token := len(items), ""
	if start+fakePageSize < end {
		end = start + fakePageSize
		token = strconv.Itoa(end)
	}
	return object{"kind": k.Name + "List", "metadata": object{"continue": token}, "items": items[start:end]}
}

func (f *fake) discovery() object {
	served := map[string]map[string][]object{}
	for _, kind := range f.kinds {
		if served[kind.Group] == nil {
			served[kind.Group] = map[string][]object{}
		}
		served[kind.Group][kind.version] = append(served[kind.Group][kind.version], object{"resource": kind.Plural})
	}
	var aggregated, old []object
	for group, versions := range served {
		var full, bare []object
		for version, resources := range versions {
			full = append(full, object{"version": version, "freshness": "Current", "resources": resources})
			bare = append(bare, object{"version": version})
		}
		aggregated = append(aggregated, object{"metadata": object{"name": group}, "versions": full})
		old = append(old, object{"name": group, "versions": bare})
	}
	if f.oldDiscovery {
		return object{"kind": "APIGroupList", "groups": old}
	}
	return object{"kind": "APIGroupDiscoveryList", "items": aggregated}
}

// reject answers with a status wherever the path ends in the suffix.
func (f *fake) reject(suffix string, code int) {
	earlier := f.intercept
	f.intercept = func(w http.ResponseWriter, r *http.Request) bool {
		if !strings.HasSuffix(r.URL.Path, suffix) {
			return earlier != nil && earlier(w, r)
		}
		writeStatus(w, code)
		return true
	}
}

func writeJSON(w http.ResponseWriter, body any) { _ = json.NewEncoder(w).Encode(body) }

func writeStatus(w http.ResponseWriter, code int) {
	w.WriteHeader(code)
	writeJSON(w, object{"kind": "Status", "code": code, "message": "first line\nsecond \x1b[31mline https://example.com/?sig=hidden"})
}

// kubeconfig has one context, "fake", whose namespace must be ignored.
func (f *fake) kubeconfig() *clientcmdapi.Config {
	return &clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{"fake": {Server: f.URL, InsecureSkipTLSVerify: true}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{"fake": {Token: fakeToken}},
		Contexts:       map[string]*clientcmdapi.Context{"fake": {Cluster: "fake", AuthInfo: "fake", Namespace: "of-the-context"}},
		CurrentContext: "fake",
	}
}

func writeKubeconfig(t testing.TB, config *clientcmdapi.Config) string {
	path := filepath.Join(t.TempDir(), "kubeconfig")
	check(t, clientcmd.WriteToFile(*config, path))
	return path
}

func (f *fake) reader(t *testing.T, options Options) *Reader {
	if options.Kubeconfig == "" {
		options.Kubeconfig = writeKubeconfig(t, f.kubeconfig())
	}
	reader, err := NewReader(options)
	check(t, err)
	reader.limits.firstPause = time.Millisecond
	return reader
}

func (f *fake) read(t *testing.T, options Options) *state.State {
	t.Helper()
	st := &state.State{}
	check(t, f.reader(t, options).Read(t.Context(), st))
	return st
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// wantRead asserts that the key has exactly one Read, with these words in its Why.
func wantRead(t *testing.T, st *state.State, key string, outcome state.Outcome, words ...string) state.Read {
	t.Helper()
	reads := slices.DeleteFunc(slices.Clone(st.Reads), func(read state.Read) bool { return read.Key != key })
	if len(reads) != 1 || reads[0].Outcome != outcome {
		t.Fatalf("reads of %s = %+v, want one that is %s", key, reads, outcome)
	}
	wantLine(t, reads[0].Why, words...)
	return reads[0]
}

func wantLine(t *testing.T, line string, words ...string) {
	t.Helper()
	if strings.ContainsAny(line, "\n\x1b") || strings.Contains(line, "hidden") || strings.Contains(line, fakeToken) {
		t.Errorf("%q is not one redacted line", line)
	}
	for _, word := range words {
		if !strings.Contains(line, word) {
			t.Errorf("%q lacks %q", line, word)
		}
	}
}

func wantError(t *testing.T, err error, words ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error, want one with %q", words)
	}
	wantLine(t, err.Error(), words...)
}

func wantCount(t *testing.T, what string, got, want int) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %d, want %d", what, got, want)
	}
}
