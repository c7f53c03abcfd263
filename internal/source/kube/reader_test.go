package kube

import (
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/capz-doctor/capz-doctor/internal/state"
)

func TestReadSendsOneListPerKind(t *testing.T) {
	f := newManagement(t)
	var lines, done, total int
	path := writeKubeconfig(t, f.kubeconfig())
	st := f.read(t, Options{Kubeconfig: path, Log: func(string) { lines++ }, Progress: func(d, n int) { done, total = d, n }})

	if st.Context != "fake" || st.Kubeconfig != path {
		t.Errorf("context %q, kubeconfig %q", st.Context, st.Kubeconfig)
	}
	kinds := len(fleetKinds) + len(kindsWhere(func(kind state.Kind) bool { return kind.Use == state.ForInstall }))
	wantCount(t, "reads", len(st.Reads), kinds)
	wantRead(t, st, state.KindAzureMachine, state.OK)
	wantRead(t, st, state.KindProvider, state.Absent)
	wantCount(t, "Machines", len(st.Kubernetes.Machines), 5)
	wantCount(t, "Deployments", len(st.Kubernetes.Deployments), 1)
	const discovery, laterPages = 1, 2
	lists := len(fleetKinds) + 1
	wantCount(t, "requests", f.sent("GET "), discovery+lists+laterPages)
	wantCount(t, "paged requests", f.sent("limit="), lists+laterPages)
	wantCount(t, "requests in a namespace", f.sent("/namespaces/"), 0)
	wantCount(t, "log lines", lines, f.sent(""))
	wantCount(t, "steps done", done, kinds)
	wantCount(t, "steps", total, kinds)
}

func TestVersionIsChosenPerKind(t *testing.T) {
	for name, setUp := range map[string]func(*fake){
		"aggregated discovery": func(*fake) {},
		"old discovery":        func(f *fake) { f.oldDiscovery = true },
		"no discovery":         func(f *fake) { f.reject("/apis", 503) },
	} {
		t.Run(name, func(t *testing.T) {
			f := newManagement(t)
			setUp(f)
			f.serve(f.kind(state.KindCluster).Kind, "v1beta1")
			f.kind(state.KindMachine).version = "v1beta1"
			f.kind(state.KindKubeadmControlPlane).version = "v1beta1"
			f.uninstall(state.KindMachineDeployment)
			st := f.read(t, Options{})
			got := st.Kubernetes.Clusters[0].APIVersion + " " + st.Kubernetes.Machines[0].APIVersion
			if got != "cluster.x-k8s.io/v1beta2 cluster.x-k8s.io/v1beta1" {
				t.Errorf("read a Cluster and a Machine as %s", got)
			}
			wantRead(t, st, state.KindKubeadmControlPlane, state.OK)
			wantRead(t, st, state.KindMachineDeployment, state.Absent)
		})
	}
}

func TestUnknownVersionIsNotAbsent(t *testing.T) {
	f := newManagement(t)
	f.kind(state.KindMachine).version = "v2"
	wantRead(t, f.read(t, Options{}), state.KindMachine, state.Failed, "served as v2", "v1beta2 and v1beta1")
}

func TestStaleDiscoveryRulesNothingOut(t *testing.T) {
	served := discovery{state.GroupInfra: {{Version: "v1beta1", Freshness: "Stale"}}}
	if got, failed := served.candidates(identities); len(got) != 1 || got[0].certain || failed != nil {
		t.Errorf("got %+v, %v", got, failed)
	}
}

func TestForbiddenNamesThePermission(t *testing.T) {
	f := newManagement(t)
	f.serve(state.KindNamed(state.KindProvider), "v1alpha3")
	f.reject("/machines", 403)
	f.reject("/providers", 403)
	for _, c := range []struct{ namespace, kind, want string }{
		{"", state.KindMachine, "list machines.cluster.x-k8s.io cluster-wide, or read one namespace with -n"},
		{"default", state.KindMachine, "list machines.cluster.x-k8s.io in namespace default"},
		{"default", state.KindProvider, "list providers.clusterctl.cluster.x-k8s.io cluster-wide"},
	} {
		if read := wantRead(t, f.read(t, Options{Namespace: c.namespace}), c.kind, state.Failed); !strings.HasSuffix(read.Why, c.want) {
			t.Errorf("%q does not end in %q", read.Why, c.want)
		}
	}
}

func TestNamespaceStillFindsIdentitiesAndControllers(t *testing.T) {
	f := newManagement(t)
	for _, name := range []string{"a", "b"} {
		f.add(state.KindAzureCluster, "team", name, object{"spec": object{"identityRef": object{"name": "id", "namespace": "shared"}}})
	}
	f.add(state.KindAzureCluster, "team", "c", object{"spec": object{"identityRef": object{"name": "id", "namespace": "../odd"}}})
	for _, namespace := range []string{"team", "shared", "unrelated"} {
		f.add(state.KindIdentity, namespace, "id", nil)
	}
	st := f.read(t, Options{Namespace: "team"})
	wantCount(t, "Machines", len(st.Kubernetes.Machines), 0)
	wantCount(t, "Deployments", len(st.Kubernetes.Deployments), 1)
	wantCount(t, "identities", len(st.Kubernetes.Identities), 2)
	wantCount(t, "lists of identities", f.sent(identities.Plural), 2)

	f.reject("/shared/"+identities.Plural, 403)
	wantRead(t, f.read(t, Options{Namespace: "team"}), state.KindIdentity, state.Failed, "in namespace shared")
}

func TestControllerIsFoundByName(t *testing.T) {
	for name, c := range map[string]struct {
		setUp       func(*fake)
		outcome     state.Outcome
		deployments int
	}{
		"it has no label":       {func(*fake) {}, state.OK, 2},
		"the list is forbidden": {func(f *fake) { f.reject("/deployments", 403) }, state.Failed, 1},
		"it does not exist":     {func(f *fake) { k := f.kind(state.KindDeployment); k.objects = k.objects[1:] }, state.OK, 1},
		"HyperShift runs it": {func(f *fake) {
			f.kind(state.KindDeployment).objects = nil
			f.add(state.KindDeployment, "clusters-a", "capi-provider", nil)
			f.add(state.KindDeployment, "clusters-b", "capi-provider", nil)
		}, state.OK, 2},
		"the list answers 404": {func(f *fake) { f.reject("/deployments", 404) }, state.Failed, 0},
	} {
		t.Run(name, func(t *testing.T) {
			f := newManagement(t)
			f.kind(state.KindDeployment).objects = nil
			f.add(state.KindDeployment, capzNamespace, capzController, nil)
			f.add(state.KindDeployment, capzNamespace, "azureserviceoperator-controller-manager", nil, state.LabelProvider, "infrastructure-azure")
			c.setUp(f)
			st := f.read(t, Options{})
			wantRead(t, st, state.KindDeployment, c.outcome)
			wantCount(t, "Deployments", len(st.Kubernetes.Deployments), c.deployments)
		})
	}
}

func TestReadFailsWhenNothingCanBeRead(t *testing.T) {
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer silent.Close()
	type config = *clientcmdapi.Config
	for name, c := range map[string]struct {
		setUp func(*fake, config)
		want  string
	}{
		"no Cluster API": {func(f *fake, _ config) { f.uninstall(state.GroupCore) }, "no Cluster API installed"},
		"no CAPZ":        {func(f *fake, _ config) { f.uninstall(state.GroupInfra) }, "no CAPZ installed"},
		"wrong token":    {func(_ *fake, c config) { c.AuthInfos["fake"].Token = "stale" }, "sign in again"},
		"forbidden":      {func(f *fake, _ config) { f.reject("", 403) }, "permission to list clusters.cluster.x-k8s.io"},
		"stopped":        {func(f *fake, _ config) { f.Close() }, "cannot reach"},
		"untrusted":      {func(_ *fake, c config) { c.Clusters["fake"].InsecureSkipTLSVerify = false }, "certificate"},
		"no handshake":   {func(_ *fake, c config) { c.Clusters["fake"].Server = "https://" + silent.Addr().String() }, "no connection within"},
		"no answer": {func(f *fake, _ config) {
			f.intercept = func(_ http.ResponseWriter, r *http.Request) bool { <-r.Context().Done(); return true }
		}, "no answer within"},
		"not Kubernetes": {func(f *fake, _ config) {
			f.intercept = func(w http.ResponseWriter, r *http.Request) bool { http.NotFound(w, r); return true }
		}, "other than Kubernetes"},
		"missing plugin": {func(_ *fake, c config) {
			c.AuthInfos["fake"] = &clientcmdapi.AuthInfo{Exec: missingPlugin(t)}
		}, "cannot get credentials"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newManagement(t)
			kubeconfig := f.kubeconfig()
			c.setUp(f, kubeconfig)
			reader := f.reader(t, Options{Kubeconfig: writeKubeconfig(t, kubeconfig)})
			switch name {
			case "no handshake":
				reader.limits.connect = 50 * time.Millisecond
			case "no answer":
				reader.limits.quickAnswer, reader.limits.answer = 50*time.Millisecond, 24*time.Hour
			}
			wantError(t, reader.Read(t.Context(), &state.State{}), `context "fake"`, c.want)
		})
	}
}

func missingPlugin(t *testing.T) *clientcmdapi.ExecConfig {
	return &clientcmdapi.ExecConfig{
		Command:         filepath.Join(t.TempDir(), "no-such-plugin"),
		APIVersion:      "client.authentication.k8s.io/v1",
		InteractiveMode: clientcmdapi.NeverExecInteractiveMode,
	}
}

func TestLoadingRules(t *testing.T) {
	f := newManagement(t)
	good := writeKubeconfig(t, f.kubeconfig())
	undecided := f.kubeconfig()
	undecided.CurrentContext = ""
	missing, broken := filepath.Join(t.TempDir(), "missing"), filepath.Join(t.TempDir(), "broken")
	check(t, os.WriteFile(broken, []byte("clusters: [\n"), 0o600))
	t.Setenv("KUBERNETES_SERVICE_HOST", "")
	t.Setenv("KUBECONFIG", missing)

	for want, options := range map[string]Options{
		"no cluster is configured": {},
		missing:                    {Kubeconfig: missing},
		"cannot load":              {Kubeconfig: broken},
		`no context "other"`:       {Kubeconfig: good, Context: "other"},
		"no current context":       {Kubeconfig: writeKubeconfig(t, undecided)},
		"not a namespace":          {Kubeconfig: good, Namespace: "a/b"},
	} {
		_, err := NewReader(options)
		wantError(t, err, want)
	}

	t.Setenv("KUBECONFIG", missing+string(os.PathListSeparator)+writeKubeconfig(t, undecided))
	reader, err := NewReader(Options{Context: "fake"})
	check(t, err)
	st := &state.State{}
	check(t, reader.Read(t.Context(), st))
	if st.Context != "fake" || st.Kubeconfig != "" {
		t.Errorf("context %q, kubeconfig %q", st.Context, st.Kubeconfig)
	}
}

func TestServerBehindAPathPrefix(t *testing.T) {
	f := newManagement(t)
	f.intercept = func(w http.ResponseWriter, r *http.Request) bool {
		http.StripPrefix("/k8s/clusters/c-1", http.HandlerFunc(f.answer)).ServeHTTP(w, r)
		return true
	}
	kubeconfig := f.kubeconfig()
	kubeconfig.Clusters["fake"].Server += "/k8s/clusters/c-1"
	wantCount(t, "Machines", len(f.read(t, Options{Kubeconfig: writeKubeconfig(t, kubeconfig)}).Kubernetes.Machines), 5)
}
