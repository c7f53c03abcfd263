package decode_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/internal/state/decode"
)

const (
	core    = "cluster.x-k8s.io/v1beta1"
	infra   = "infrastructure.cluster.x-k8s.io/v1beta1"
	compute = "/subscriptions/s/resourceGroups/rg/providers/Microsoft.Compute"
	setID   = compute + "/virtualMachineScaleSets/p"
	guid    = "8bdb13fc-5a14-4a7b-9214-7c422e100849"
	image   = `"storageProfile":{"imageReference":{"id":"/image"}}`
)

func object(apiVersion, kind, metadata, rest string) string {
	if rest != "" {
		rest = "," + rest
	}
	return fmt.Sprintf(`{"apiVersion":%q,"kind":%q,"metadata":{%s}%s}`, apiVersion, kind, metadata, rest)
}

func pool(metadata, rest string) string {
	return object(core, "MachinePool", `"name":"p"`+metadata, rest)
}

func parse[T any](t *testing.T, doc string) *T {
	t.Helper()
	parsed, err := decode.Parse([]byte(doc), state.Source{})
	if err != nil {
		t.Fatal(err)
	}
	return parsed.Value.(*T)
}

func TestRecognition(t *testing.T) {
	deployment := func(metadata, image string) string {
		return object("apps/v1", "Deployment", metadata, `"spec":{"template":{"spec":{"containers":[{"image":"`+image+`"}]}}}`)
	}
	for doc, want := range map[string]bool{
		object(core, "Cluster", `"name":"c"`, ""):                                                                       true,
		object("postgresql.cnpg.io/v1", "Cluster", `"name":"c"`, `"spec":[1]`):                                          false,
		object("machine.openshift.io/v1beta1", "Machine", `"name":"c"`, ""):                                             false,
		object("pkg.crossplane.io/v1", "Provider", `"name":"azure"`, ""):                                                false,
		object(infra, "AWSCluster", `"name":"c"`, ""):                                                                   false,
		object("v1", "Secret", `"name":"c"`, ""):                                                                        false,
		object("v1", "Node", `"name":"c"`, ""):                                                                          true,
		object("longhorn.io/v1beta2", "Node", `"name":"c"`, ""):                                                         false,
		object("containerservice.azure.com/v1", "FleetsMember", `"name":"c"`, ""):                                       true,
		object("operator.cluster.x-k8s.io/v1", "CoreProvider", `"name":"cluster-api"`, ""):                              true,
		object("operator.cluster.x-k8s.io/v1", "InfrastructureProvider", `"name":"aws"`, ""):                            false,
		object("clusterctl.cluster.x-k8s.io/v1alpha3", "Provider", `"name":"x"`, `"providerName":"azure"`):              true,
		object("clusterctl.cluster.x-k8s.io/v1alpha3", "Provider", `"name":"x"`, `"providerName":"kubeadm"`):            false,
		object("apiextensions.k8s.io/v1", "CustomResourceDefinition", `"name":"fleets.containerservice.azure.com"`, ""): true,
		object("apiextensions.k8s.io/v1", "CustomResourceDefinition", `"name":"disks.compute.azure.com"`, ""):           false,
		deployment(`"name":"capz-controller-manager"`, "x"):                                                             true,
		deployment(`"name":"x","labels":{"cluster.x-k8s.io/provider":"infrastructure-azure"}`, "x"):                     true,
		deployment(`"name":"x","labels":{"cluster.x-k8s.io/provider":"infrastructure-aws"}`, "x"):                       false,
		deployment(`"name":"x"`, "mirror:5000/k8s/cluster-api-azure-controller:v1.17.2@sha256:abcd"):                    true,
		deployment(`"name":"x"`, "mirror/cluster-api-aws-controller:v2"):                                                false,
		object("apps/v1", "Deployment", `"name":"${APP}"`, `"spec":"{{ .spec }}"`):                                      false,
		`{"id":"` + setID + `"}`:                                                      true,
		`{"id":"` + setID + `/extensions/x"}`:                                         false,
		`{"name":"` + guid + `","status":"InProgress"}`:                               true,
		`{"name":"build","status":"Failed"}`:                                          false,
		`{"name":"build","status":"Failed","startTime":"noon"}`:                       false,
		`{"statuses":[{"code":"PowerState/running"}]}`:                                false,
		`{"id":"` + setID + `/virtualMachines/p_1a2b3c4d","instanceId":"p_1a2b3c4d"}`: false,
		`{"apiVersion":3,"kind":{},"id":[],"name":null}`:                              false,
		`[1]`: false, `"text"`: false, `null`: false,
	} {
		if got, err := decode.NewBuilder(new(state.State)).Add([]byte(doc), state.Source{}); got != want || err != nil {
			t.Errorf("Add(%s) = %v, %v", doc, got, err)
		}
	}
}

func TestOnlyAllowListedTextIsKept(t *testing.T) {
	const (
		leak        = `"https://host/x?sig=SECRET"`
		annotations = `"annotations":{"kubectl.kubernetes.io/last-applied-configuration":"SECRET","runtime":"containerd"}`
		status      = `"failureMessage":` + leak + `,"conditions":[{"message":` + leak + `}]`
		statuses    = `"statuses":[{"message":` + leak + `}]`
		forged      = `"source":{"file":"SECRET"},"cluster":"SECRET",`
	)
	metadata := `"name":"capz-controller-manager",` + annotations
	docs := []string{
		object(infra, "AzureMachineTemplate", metadata, `"source":"SECRET","spec":{"template":{"metadata":{`+annotations+`}}}`),
		object("v1", "Node", metadata, forged+`"status":{`+status+`}`),
		object("apps/v1", "Deployment", metadata, `"status":{`+status+`}`),
		`{"id":"` + compute + `/virtualMachines/vm",` + forged + `"instanceView":{` + statuses + `,"extensions":[{` + statuses + `}]}}`,
		`{"name":"` + guid + `","status":"Failed",` + forged + `"error":{"message":` + leak + `,"details":[{"message":` + leak + `}]}}`,
	}
	for _, kind := range []string{"Cluster", "MachinePool", "Machine"} {
		docs = append(docs, object(core, kind, metadata, `"status":{`+status+`,"v1beta2":{`+status+`},"deprecated":{"v1beta1":{`+status+`}}}`))
	}
	for _, kind := range []string{"AzureCluster", "AzureMachinePool", "AzureMachinePoolMachine", "AzureMachine"} {
		docs = append(docs, object(infra, kind, metadata, forged+`"status":{`+status+`}`))
	}
	for _, doc := range docs {
		parsed, err := decode.Parse([]byte(doc), state.Source{})
		kept, _ := json.Marshal(parsed.Value)
		if text := string(kept); err != nil || strings.Contains(text, "SECRET") || !strings.Contains(text, "containerd") && !strings.Contains(text, "REDACTED") {
			t.Errorf("%s\nbecame %s, %v", doc, kept, err)
		}
	}
}

func TestControllerArguments(t *testing.T) {
	got := parse[state.Deployment](t, object("apps/v1", "Deployment", `"name":"capz-controller-manager"`,
		`"spec":{"template":{"spec":{"containers":[{"args":["--v=2","--feature-gates=MachinePool=true","--namespace","team","--token","x","--watch-filter"]}]}}}`))
	if diff := cmp.Diff([]string{"--feature-gates=MachinePool=true", "--namespace=team"}, got.Spec.Template.Spec.Containers[0].Args); diff != "" {
		t.Error(diff)
	}
}

func TestAzPowerStateBecomesAStatus(t *testing.T) {
	vm := parse[state.VM](t, `{"ID":"`+compute+`/virtualMachines/vm","powerState":"VM deallocated","instanceView":null,"ProvisioningState":"Failed"}`)
	want := state.VMProperties{ProvisioningState: "Failed", InstanceView: &state.InstanceView{Statuses: []state.Status{{Code: "PowerState/deallocated"}}}}
	if diff := cmp.Diff(want, vm.Properties); diff != "" {
		t.Error(diff)
	}
}

func TestTagsAreNotRenested(t *testing.T) {
	set := parse[state.ScaleSet](t, `{"id":"`+setID+`","tags":{"Name":"a","name":"b","properties":"${X}"}}`)
	if diff := cmp.Diff(map[string]string{"Name": "a", "name": "b", "properties": "${X}"}, set.Tags); diff != "" {
		t.Error(diff)
	}
}

func TestTemplateTextIsFineWhereItIsNotATemplate(t *testing.T) {
	for _, doc := range []string{
		object("controlplane.cluster.x-k8s.io/v1beta1", "KubeadmControlPlane", `"name":"c","annotations":{"note":"${X}"}`,
			`"spec":{"kubeadmConfigSpec":{"preKubeadmCommands":["echo ${HOME} {{ ds.meta_data }}"]}}`),
		pool("", `"status":{"failureMessage":"${X} is unbound"}`),
		object(infra, "AzureMachinePool", `"name":"p","resourceVersion":"4"`, `"spec":{"additionalTags":{"a":"${X}"}}`),
	} {
		if kept, err := decode.NewBuilder(new(state.State)).Add([]byte(doc), state.Source{}); !kept || err != nil {
			t.Errorf("Add(%s) = %v, %v", doc, kept, err)
		}
	}
}

func permutations(n int) [][]int {
	if n == 0 {
		return [][]int{nil}
	}
	var all [][]int
	for _, shorter := range permutations(n - 1) {
		for at := range n {
			all = append(all, slices.Insert(slices.Clone(shorter), at, n-1))
		}
	}
	return all
}

func TestCopiesInEveryOrder(t *testing.T) {
	instance := func(rest string) string { return `{"id":"` + setID + `/virtualMachines/0",` + rest + `}` }
	member := func(rest string) string { return `{"id":"` + compute + `/virtualMachines/p_1a2b3c4d",` + rest + `}` }
	node := func(id string) string { return object("v1", "Node", `"name":"n"`, `"spec":{"providerID":"`+id+`"}`) }
	const view = `"instanceView":{"statuses":[{"code":"ProvisioningState/succeeded"},{"code":"PowerState/running"}]}`
	two, three := `"spec":{"replicas":2}`, `"spec":{"replicas":3}`
	for name, c := range map[string]struct {
		docs []string
		// kept lists the documents that remain, counted from 1.
		kept     []int
		conflict string
	}{
		"the same twice":           {docs: []string{pool("", two), pool(`,"namespace":"default"`, two)}, kept: []int{1}},
		"two namespaces":           {docs: []string{pool("", two), pool(`,"namespace":"b"`, three)}, kept: []int{1, 2}},
		"live settles manifests":   {docs: []string{pool("", two), pool("", three), pool(`,"resourceVersion":"9"`, two)}, kept: []int{3}},
		"a status makes it live":   {docs: []string{pool("", two), pool("", three+`,"status":{"phase":"Running"}`)}, kept: []int{2}},
		"higher resourceVersion":   {docs: []string{pool(`,"resourceVersion":"9"`, two), pool(`,"resourceVersion":"10"`, three)}, kept: []int{2}},
		"two API versions":         {docs: []string{pool(`,"resourceVersion":"9"`, two), strings.Replace(pool(`,"resourceVersion":"9"`, two), "v1beta1", "v1beta2", 1)}, kept: []int{2}},
		"Nodes of two clusters":    {docs: []string{node("azure:///a"), node("azure:///b")}, kept: []int{1, 2}},
		"the copy with a view":     {docs: []string{instance(image), instance(`"properties":{` + image + "," + view + `}`)}, kept: []int{2}},
		"a view over az's text":    {docs: []string{member(image + `,"powerState":"VM stopped"`), member(image + "," + view)}, kept: []int{2}},
		"the copy that says more":  {docs: []string{strings.Replace(instance(image), "/rg/", "/RG/", 1), instance(image + `,"vmId":"x"`)}, kept: []int{2}},
		"six and seven decimals":   {docs: []string{instance(`"timeCreated":"2026-01-01T00:00:00.1234567Z"`), instance(`"timeCreated":"2026-01-01T00:00:00.123456+00:00"`)}, kept: []int{1}},
		"the finished operation":   {docs: []string{`{"name":"` + guid + `","status":"InProgress"}`, `{"name":"` + guid + `","status":"Failed"}`}, kept: []int{2}},
		"a Flexible member listed": {docs: []string{`{"id":"` + setID + `/virtualMachines/p_1a2b3c4d"}`, `{"id":"` + setID + `/virtualMachines/p_1a2b3c4d","provisioningState":"Succeeded"}`, member(image)}, kept: []int{3}},
		"two manifests":            {docs: []string{pool("", two), pool("", three)}, conflict: "f:2: MachinePool default/p is also at f:1 with a different spec.replicas"},
		"Spot and regular": {docs: []string{
			object(infra, "AzureMachinePool", `"name":"p"`, `"spec":{"template":{"vmSize":"a"}}`),
			object(infra, "AzureMachinePool", `"name":"p"`, `"spec":{"template":{"vmSize":"a","spotVMOptions":{}}}`),
		}, conflict: "different spec.template.spotVMOptions"},
		"two states of a VM": {docs: []string{instance(`"provisioningState":"Failed"`), instance(`"provisioningState":"Succeeded"`)}, conflict: "f:2: instance rg/p/0 is also at f:1"},
	} {
		for _, order := range permutations(len(c.docs)) {
			var st state.State
			builder := decode.NewBuilder(&st)
			for _, i := range order {
				if _, err := builder.Add([]byte(c.docs[i]), state.Source{File: "f", Line: i + 1}); err != nil {
					t.Fatal(name, err)
				}
			}
			err := builder.Conflict()
			if (err != nil) != (c.conflict != "") || err != nil && !strings.Contains(err.Error(), c.conflict) {
				t.Errorf("%s in order %v: got the conflict %v", name, order, err)
			}
			if got := keptLines(&st); err == nil && !slices.Equal(got, c.kept) {
				t.Errorf("%s in order %v: kept %v, want %v", name, order, got, c.kept)
			}
		}
	}
}

func keptLines(st *state.State) []int {
	var lines []int
	for _, d := range st.Kubernetes.MachinePools {
		lines = append(lines, d.Source.Line)
	}
	for _, d := range st.Kubernetes.Nodes {
		lines = append(lines, d.Source.Line)
	}
	for _, d := range st.Azure.VMs {
		lines = append(lines, d.Source.Line)
	}
	for _, d := range st.Azure.Operations {
		lines = append(lines, d.Source.Line)
	}
	slices.Sort(lines)
	return lines
}
