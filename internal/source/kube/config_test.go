package kube

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/spf13/pflag"

	"github.com/capz-doctor/capz-doctor/internal/state"
)

func withFlags(t *testing.T, options Options, args ...string) Options {
	flags := pflag.NewFlagSet("test", pflag.ContinueOnError)
	options.BindFlags(flags)
	check(t, flags.Parse(args))
	return options
}

func TestConnectionFlagsReachOnlyTheManagementCluster(t *testing.T) {
	management, workload := newManagement(t), newWorkload(t)
	for server, want := range map[*fake]string{management: "jane ops", workload: ""} {
		server.intercept = func(_ http.ResponseWriter, r *http.Request) bool {
			if got := strings.TrimSpace(r.Header.Get("Impersonate-User") + " " + r.Header.Get("Impersonate-Group")); got != want {
				t.Errorf("%s was asked as %q, want %q", r.URL.Path, got, want)
			}
			return false
		}
	}
	options := Options{Kubeconfig: writeKubeconfig(t, workload.kubeconfig())}
	reader := management.reader(t, withFlags(t, options, "--server", management.URL, "--as", "jane", "--as-group", "ops", "--request-timeout", "90s"))
	st := &state.State{}
	check(t, reader.Read(t.Context(), st))
	reader.ReadNodes(t.Context(), st, []Workload{{"default", "one", "fake"}})
	wantCount(t, "Machines", len(st.Kubernetes.Machines), 5)
	wantCount(t, "Nodes", len(st.Kubernetes.Nodes), 3)
	if reader.limits.answer != 90*time.Second {
		t.Errorf("a request may take %s", reader.limits.answer)
	}
}

func TestBadConnectionFlags(t *testing.T) {
	options := Options{Kubeconfig: writeKubeconfig(t, newFake(t).kubeconfig())}
	for flag, want := range map[string]string{"--request-timeout=soon": "write it like 30s", "--cluster=prod": "use --cluster-name"} {
		_, err := NewReader(withFlags(t, options, flag))
		wantError(t, err, want)
	}
}

func TestTheConnectionKeepsNoSecret(t *testing.T) {
	var options Options
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	options.BindFlags(flags)
	err := flags.Parse([]string{"--server=https://me:secret@127.0.0.1:1", "--token=secret", "--as=ops", "--as-group=a", "--as-group=b", "--request-timeout=1s"})
	want := []state.ConnectionFlag{{Name: "server", Secret: true}, {Name: "token", Secret: true}, {Name: "as", Value: "ops"}, {Name: "as-group", Value: "a"}, {Name: "as-group", Value: "b"}}
	if got := options.Connection(); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
}
