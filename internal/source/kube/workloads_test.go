package kube

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/capz-doctor/capz-doctor/internal/state"
)

func TestReadNodes(t *testing.T) {
	management, bySecret, byContext, stopped := newManagement(t), newWorkload(t), newWorkload(t), newWorkload(t)
	management.addKubeconfigSecret(t, "one", bySecret.kubeconfig())
	management.addKubeconfigSecret(t, "stopped", stopped.kubeconfig())
	stopped.Close()
	kubeconfig := management.kubeconfig()
	kubeconfig.Clusters["mine"] = byContext.kubeconfig().Clusters["fake"]
	kubeconfig.Contexts["mine"] = &clientcmdapi.Context{Cluster: "mine", AuthInfo: "fake"}

	st := &state.State{}
	management.reader(t, Options{Kubeconfig: writeKubeconfig(t, kubeconfig)}).ReadNodes(t.Context(), st, []Workload{
		{"default", "one", ""}, {"default", "one", ""}, {"default", "two", "mine"},
		{"default", "stopped", ""}, {"default", "new", ""}, {"default", "typo", "mien"}, {"default", "../other", ""},
	})

	if read := wantRead(t, st, "default/one", state.OK); read.Subject != state.ReadNodes {
		t.Errorf("subject %q", read.Subject)
	}
	wantRead(t, st, "default/two", state.OK)
	wantRead(t, st, "default/stopped", state.Failed, "cannot reach")
	wantRead(t, st, "default/new", state.Failed, "default/new-kubeconfig does not exist")
	wantRead(t, st, "default/typo", state.Failed, `no context "mien"`)
	wantRead(t, st, "default/../other", state.Failed, "not a valid name")
	perCluster := map[string]int{}
	for _, node := range st.Kubernetes.Nodes {
		perCluster[node.Cluster]++
	}
	wantCount(t, "Nodes by Secret", perCluster["default/one"], 3)
	wantCount(t, "Nodes of the same names by context", perCluster["default/two"], 3)
	wantCount(t, "requests for a Secret by name", management.sent("-kubeconfig"), 3)
	wantCount(t, "requests to the management cluster", management.sent(""), 3)
}

func TestUnsafeSecretIsRefused(t *testing.T) {
	file := filepath.Join(t.TempDir(), "hidden")
	check(t, os.WriteFile(file, []byte(fakeToken), 0o600))
	type config = *clientcmdapi.Config
	for name, c := range map[string]struct {
		change func(config)
		want   string
	}{
		"exec":            {func(c config) { c.AuthInfos["fake"].Exec = missingPlugin(t) }, "an exec plugin"},
		"exec, unused":    {func(c config) { c.AuthInfos["spare"] = &clientcmdapi.AuthInfo{Exec: missingPlugin(t)} }, "an exec plugin"},
		"auth provider":   {func(c config) { c.AuthInfos["fake"].AuthProvider = &clientcmdapi.AuthProviderConfig{Name: "hidden"} }, "an auth provider"},
		"token file":      {func(c config) { c.AuthInfos["fake"] = &clientcmdapi.AuthInfo{TokenFile: file} }, "a file path"},
		"certificate":     {func(c config) { c.AuthInfos["fake"].ClientCertificate = file }, "a file path"},
		"key":             {func(c config) { c.AuthInfos["fake"].ClientKey = file }, "a file path"},
		"authority":       {func(c config) { c.Clusters["fake"].CertificateAuthority = file }, "a file path"},
		"no such context": {func(c config) { c.CurrentContext = "hidden" }, "no valid kubeconfig"},
		"no server":       {func(c config) { c.Clusters["fake"].Server = "" }, "no valid kubeconfig"},
		"empty":           {func(c config) { *c = clientcmdapi.Config{} }, "no valid kubeconfig"},
	} {
		t.Run(name, func(t *testing.T) {
			management, workload := newManagement(t), newWorkload(t)
			kubeconfig := workload.kubeconfig()
			c.change(kubeconfig)
			management.addKubeconfigSecret(t, "one", kubeconfig)
			var log string
			st := &state.State{}
			management.reader(t, Options{Log: func(line string) { log += line }}).ReadNodes(t.Context(), st, []Workload{{"default", "one", ""}})

			said := log + wantRead(t, st, "default/one", state.Failed, c.want, "--workload-context").Why
			wantLine(t, said)
			if strings.Contains(said, workload.Listener.Addr().String()) || strings.Contains(said, "no-such-plugin") {
				t.Errorf("%q quotes the Secret", said)
			}
			wantCount(t, "requests to the workload cluster", workload.sent(""), 0)
		})
	}
}
