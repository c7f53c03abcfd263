package kube

import (
	"os"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/capz-doctor/capz-doctor/internal/state"
)

// grants returns a role's permissions as sorted "verb resource.group [name]" lines.
func grants(t *testing.T, path string) []string {
	content, err := os.ReadFile(path)
	check(t, err)
	var role struct {
		Rules []struct{ APIGroups, Resources, ResourceNames, Verbs []string }
	}
	check(t, yaml.Unmarshal(content, &role))
	var lines []string
	for _, rule := range role.Rules {
		wantCount(t, "groups in a rule", len(rule.APIGroups), 1)
		for _, plural := range rule.Resources {
			for _, verb := range rule.Verbs {
				line := verb + " " + state.Kind{Group: rule.APIGroups[0], Plural: plural}.Resource()
				if len(rule.ResourceNames) == 0 {
					lines = append(lines, line)
				}
				for _, name := range rule.ResourceNames {
					lines = append(lines, line+" "+name)
				}
			}
		}
	}
	slices.Sort(lines)
	return lines
}

func TestClusterRoleGrantsExactlyWhatIsRead(t *testing.T) {
	want := []string{"get deployments.apps " + capzController}
	for _, kind := range state.Kinds {
		if kind.Use == state.ForWorkload || kind.Name == crds.Name {
			continue
		}
		want = append(want, "list "+kind.Resource())
		if kind.Name != deployments.Name {
			want = append(want, "get "+kind.Resource())
		}
	}
	for _, kind := range asoKinds {
		want = append(want, "get "+crds.Resource()+" "+kind.Resource())
	}
	slices.Sort(want)
	if diff := cmp.Diff(want, grants(t, "../../../deploy/clusterrole.yaml")); diff != "" {
		t.Error(diff)
	}
}

func TestReadNodesRoleGrantsOneNamedSecret(t *testing.T) {
	if diff := cmp.Diff([]string{"get secrets my-cluster-kubeconfig"}, grants(t, "../../../deploy/read-nodes-role.yaml")); diff != "" {
		t.Error(diff)
	}
}
