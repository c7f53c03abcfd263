//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/capz-doctor/capz-doctor/test/support/scenario"
	"github.com/capz-doctor/capz-doctor/test/support/testcluster"
	"github.com/capz-doctor/capz-doctor/test/support/testfleet"
)

var awaitedProvider = regexp.MustCompile(`^kubectl wait (\w+provider \S+) .* (-n \S+) .*=(v[\d.]+)'`)

func TestTheLinesOfTheOperatorAndOfTurtles(t *testing.T) {
	providers := []struct{ role, name, namespace, version string }{
		{"Core", "cluster-api", "capi-system", "v1.13.3"}, {"Bootstrap", "kubeadm", "bootstrap", "v1.13.3"},
		{"ControlPlane", "kubeadm", "control-plane", "v1.13.3"}, {"Infrastructure", "azure", "capz-system", "v1.26.0"},
	}
	for _, installer := range []string{"operator", "turtles"} {
		t.Run(installer, func(t *testing.T) {
			fleet := scenario.Cluster(t, "main", 1, false).Remove("Provider/infrastructure-azure").Remove("Provider/cluster-api")
			for _, p := range providers {
				kind, spec := testcluster.Kind{Group: "operator.cluster.x-k8s.io", Version: "v1alpha2", Name: p.role + "Provider"}, ""
				if installer == "turtles" {
					kind = testcluster.Kind{Group: "turtles-capi.cattle.io", Version: "v1alpha1", Name: "CAPIProvider"}
					spec = ", enableAutomaticUpdate: true, type: " + strings.ToLower(p.role[:1]) + p.role[1:]
				}
				kind.Plural = strings.ToLower(kind.Name) + "s"
				check(t, v1beta2Server.Install(kind))
				fleet.Add(fmt.Sprintf(`{apiVersion: %s/%s, kind: %s, metadata: {namespace: %s, name: %s}, spec: {version: %s%s}, status: {installedVersion: %[6]s}}`,
					kind.Group, kind.Version, kind.Name, p.namespace, p.name, p.version, spec))
			}
			w := serve(t, fleet).aged()
			var upgraded []string
			for _, line := range commandsOf(w.report(0, "plan-upgrade", "--to", "v1.27.1", "--core-to", "v1.13.5")) {
				line = strings.NewReplacer("--timeout 15m", "--timeout 0s", "--wait 2h", "--wait 1s").Replace(line)
				if awaited := awaitedProvider.FindStringSubmatch(line); awaited != nil {
					if exit, _ := w.paste(line); exit == 0 {
						t.Fatalf("%s passes before the provider has moved", line)
					}
					// The test stands in for the controller, which installs what the spec asks for.
					object := awaited[1] + " " + awaited[2]
					expectSame(t, awaited[3], strings.TrimSuffix(w.shell(`kubectl get `+object+` -o jsonpath='{.spec.version}{.spec.enableAutomaticUpdate}'`), "false"))
					w.shell(fmt.Sprintf(`kubectl patch %s --subresource status --type merge -p '{"status":{"installedVersion":%q}}'`, object, awaited[3]))
					upgraded = append(upgraded, awaited[2])
				}
				if exit, output := w.paste(line); exit != 0 {
					t.Fatalf("%s\nexit %d: %s", line, exit, output)
				}
			}
			expectSame(t, []string{"-n capi-system", "-n bootstrap", "-n control-plane", "-n capz-system"}, upgraded)
		})
	}
}

func TestTheConditionThatSetsAMarkAgainIsRemoved(t *testing.T) {
	fleet := caseFleet(t, "every-machine-marked", "management.json").Replace(`v1\.21\.0`, "v1.21.1")
	var vms struct{ Value []json.RawMessage }
	check(t, json.Unmarshal(readFile(t, testfleet.Path("cases", "every-machine-marked", "state", "vms.json")), &vms))
	for _, vm := range vms.Value {
		fleet.Azure = append(fleet.Azure, vm)
	}
	w := serve(t, fleet).aged()
	conditions := func() string {
		return w.shell(`kubectl get azuremachines -A -o jsonpath='{.items[*].status.conditions[*].type}'`)
	}
	before := conditions()
	for _, command := range kubectlCommands(w.report(0, "inspect", "--fail-on", "never", "--allow-incomplete").Findings...) {
		if !strings.Contains(command, "VMIdentitiesReady") {
			continue
		}
		w.shell(command)
		if exit, _ := w.paste(command); exit == 0 {
			t.Errorf("a second run removed another condition: %s", command)
		}
	}
	if !strings.Contains(before, "VMIdentitiesReady") {
		t.Fatalf("the fleet has only %s", before)
	}
	expectSame(t, strings.Fields(strings.ReplaceAll(before, "VMIdentitiesReady", "")), strings.Fields(conditions()))
}
