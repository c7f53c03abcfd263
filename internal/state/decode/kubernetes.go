package decode

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/capz-doctor/capz-doctor/internal/state"
)

const (
	groupCore         = "cluster.x-k8s.io"
	groupControlPlane = "controlplane.cluster.x-k8s.io"
	groupInfra        = "infrastructure.cluster.x-k8s.io"
	groupClusterctl   = "clusterctl.cluster.x-k8s.io"
	groupOperator     = "operator.cluster.x-k8s.io"
	groupASO          = "containerservice.azure.com"
)

type groupKind struct{ group, kind string }

type object interface{ Head() *state.Object }

type objectParser func(doc []byte) (Document, error)

type kube = state.Kubernetes

var (
	azureClusters = kindIn(func(k *kube) *[]*state.AzureCluster { return &k.AzureClusters })
	asoManaged    = kindIn(func(k *kube) *[]*state.ASOManaged { return &k.ASOManaged })
	providers     = kindIn(func(k *kube) *[]*state.Provider { return &k.Providers })
	asoResources  = kindIn(func(k *kube) *[]*state.Object { return &k.ASOResources })
)

var kinds = map[groupKind]objectParser{
	{groupCore, state.KindCluster}:                     kindIn(func(k *kube) *[]*state.Cluster { return &k.Clusters }),
	{groupCore, state.KindMachinePool}:                 kindIn(func(k *kube) *[]*state.MachinePool { return &k.MachinePools }),
	{groupCore, state.KindMachine}:                     kindIn(func(k *kube) *[]*state.Machine { return &k.Machines }),
	{groupCore, state.KindMachineDeployment}:           kindIn(func(k *kube) *[]*state.MachineDeployment { return &k.MachineDeployments }),
	{groupControlPlane, state.KindKubeadmControlPlane}: kindIn(func(k *kube) *[]*state.ControlPlane { return &k.ControlPlanes }),

	{groupInfra, state.KindAzureCluster}:            azureClusters,
	{groupInfra, state.KindManagedControlPlane}:     azureClusters,
	{groupInfra, state.KindIdentity}:                kindIn(func(k *kube) *[]*state.Identity { return &k.Identities }),
	{groupInfra, state.KindAzureMachinePool}:        kindIn(func(k *kube) *[]*state.AzureMachinePool { return &k.AzureMachinePools }),
	{groupInfra, state.KindAzureMachinePoolMachine}: kindIn(func(k *kube) *[]*state.AzureMachinePoolMachine { return &k.AzureMachinePoolMachines }),
	{groupInfra, state.KindAzureMachine}:            kindIn(func(k *kube) *[]*state.AzureMachine { return &k.AzureMachines }),
	{groupInfra, state.KindAzureMachineTemplate}:    kindIn(func(k *kube) *[]*state.AzureMachineTemplate { return &k.AzureMachineTemplates }),
	{groupInfra, state.KindASOManagedCluster}:       asoManaged,
	{groupInfra, state.KindASOManagedControlPlane}:  asoManaged,
	{groupInfra, state.KindASOManagedMachinePool}:   asoManaged,

	{groupClusterctl, state.KindProvider}:             providers,
	{groupOperator, state.KindInfrastructureProvider}: providers,
	{groupOperator, state.KindCoreProvider}:           providers,

	{groupASO, state.KindFleetsMember}:     asoResources,
	{groupASO, state.KindManagedCluster}:   asoResources,
	{groupASO, state.KindManagedAgentPool}: asoResources,

	{"apps", state.KindDeployment}:          kindIn(func(k *kube) *[]*state.Deployment { return &k.Deployments }),
	{"apiextensions.k8s.io", state.KindCRD}: kindIn(func(k *kube) *[]*state.CRD { return &k.CRDs }),
	{"", state.KindNode}:                    kindIn(func(k *kube) *[]*state.Node { return &k.Nodes }),
}

// Reads reports whether objects of this API version and kind can enter a State.
func Reads(apiVersion, kind string) bool {
	return kinds[groupKind{groupOf(apiVersion), kind}] != nil
}

func groupOf(apiVersion string) string {
	group, _, versioned := strings.Cut(apiVersion, "/")
	if !versioned && apiVersion == "v1" {
		return ""
	}
	return group
}

func kindIn[T any](slice func(*kube) *[]*T) objectParser {
	inState := func(st *state.State) *[]*T { return slice(&st.Kubernetes) }
	return func(doc []byte) (Document, error) {
		value, err := unmarshal[T](doc, kubernetesOptions)
		return Document{Value: value, store: storeIn(value, inState)}, err
	}
}

func parseObject(doc []byte, src state.Source, head heading) (Document, error) {
	group := groupOf(head.apiVersion)
	capz := group == groupInfra && strings.HasPrefix(head.kind, "Azure") && !strings.HasSuffix(head.kind, "List")
	parse := kinds[groupKind{group, head.kind}]
	if parse == nil {
		if marker := templateIn(head.apiVersion); marker != "" && strings.HasPrefix(head.kind, "Azure") {
			return Document{}, unrendered(src, head.kind, "apiVersion", marker)
		}
		if meant := misspelled(group, head.kind); meant != "" {
			return Document{}, &Error{src, fmt.Sprintf("%s has no kind %.60q", group, head.kind), "write " + meant}
		}
		return Document{CAPZ: capz}, nil
	}
	if !wanted(doc, head.kind) {
		return Document{}, nil
	}
	parsed, err := parse(doc)
	if err != nil {
		return Document{}, explain(err, doc, src, head.kind)
	}
	obj := parsed.Value.(object).Head()
	meta := &obj.Metadata
	if meta.Name == "" {
		return Document{}, &Error{src, head.kind + " has no metadata.name", "add the name, or " + saveAgain}
	}
	obj.Source = src
	sanitizeObject(parsed.Value.(object))

	namespace := meta.Namespace
	if namespace == "" {
		namespace = "default"
	}
	parsed.CAPZ, parsed.source = capz, &obj.Source
	parsed.key = head.kind + " " + namespace + "/" + meta.Name
	parsed.label = parsed.key
	if node, ok := parsed.Value.(*state.Node); ok {
		parsed.label = "Node " + meta.Name
		parsed.key = parsed.label + " " + nodeIdentity(node)
	}
	// What an API server returned is a fact, however much it looks like a template.
	if meta.ResourceVersion == "" && meta.UID == "" {
		if err := findTemplate(parsed.Value, doc, src, head.kind); err != nil {
			return Document{}, err
		}
	}
	return parsed, nil
}

// misspelled finds the Cluster API kind that differs only in case or punctuation. Ignoring it would hide an object.
func misspelled(group, kind string) string {
	if !strings.HasSuffix(group, groupCore) {
		return ""
	}
	kind = strings.TrimFunc(kind, func(r rune) bool { return !unicode.IsLetter(r) })
	for known := range kinds {
		if known.group == group && strings.EqualFold(known.kind, kind) {
			return known.kind
		}
	}
	return ""
}

// nodeIdentity tells apart Nodes of different workload clusters, whose names may be the same.
func nodeIdentity(node *state.Node) string {
	if node.Spec.ProviderID != "" {
		return state.Key(node.Spec.ProviderID)
	}
	return node.Metadata.UID
}
