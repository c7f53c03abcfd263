package decode

import (
	"cmp"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/capz-doctor/capz-doctor/internal/state"
)

const (
	// An API server takes no request above 3 MiB.
	maxSpecBytes = 3 << 20
	// maxPathBytes bounds the paths of one spec, which grow with its depth as well as its size.
	maxPathBytes = 16 << 20

	// Up to Cluster API v1.11, a control-plane Machine records here what it was made with.
	annotationClusterConfiguration = "controlplane.cluster.x-k8s.io/kubeadm-cluster-configuration"
)

var errSpecTooLarge = errors.New("its spec is larger than an API server would store")

// digestSpec gives a document the digests of its spec, if a plan can need to know which of its fields differ.
func digestSpec(value state.Document, doc []byte) error {
	head := value.Head()
	head.Digests = nil
	if head.Kind == state.KindMachine {
		return digestClusterConfiguration(head)
	}
	if kind, _ := state.KindOf(head.APIVersion, head.Kind); !kind.Proposed {
		return nil
	}
	var raw struct {
		Spec jsontext.Value `json:"spec"`
	}
	if err := json.Unmarshal(doc, &raw, kubernetesOptions); err != nil {
		return err
	}
	spec := map[string]any{}
	if len(raw.Spec) > maxSpecBytes && (raw.Spec.Compact() != nil || len(raw.Spec) > maxSpecBytes) {
		return errSpecTooLarge
	}
	if raw.Spec.Kind() == '{' {
		if err := json.Unmarshal(raw.Spec, &spec, kubernetesOptions); err != nil {
			return err
		}
	}
	// The list is the controller's, and as long as the pool is large.
	delete(spec, "providerIDList")
	return digestInto(head, "spec", spec, head.IsV1Beta1() && state.GroupOf(head.APIVersion) != state.GroupInfra)
}

// digestClusterConfiguration files the annotation under the path that it has in a KubeadmConfig.
func digestClusterConfiguration(machine *state.Object) error {
	annotation, ok := machine.Metadata.Annotations[annotationClusterConfiguration]
	if !ok {
		return nil
	}
	const path = "spec.clusterConfiguration"
	configuration := map[string]any{}
	if json.Unmarshal([]byte(annotation), &configuration) != nil {
		// Cluster API takes it to differ from every configuration.
		return digestInto(machine, path, "unreadable", false)
	}
	delete(configuration, "marshalVersion")
	return digestInto(machine, path, configuration, true)
}

func digestInto(object *state.Object, path string, value any, v1beta1 bool) error {
	d := digester{digests: state.Digests{}}
	d.walk(path, value, v1beta1)
	if d.pathBytes > maxPathBytes {
		return errSpecTooLarge
	}
	object.Digests = d.digests
	return nil
}

type digester struct {
	digests   state.Digests
	pathBytes int
}

func (d *digester) walk(path string, value any, v1beta1 bool) {
	if d.pathBytes += len(path); d.pathBytes > maxPathBytes {
		return
	}
	switch v := value.(type) {
	case map[string]any:
		maps.DeleteFunc(v, func(_ string, member any) bool { return member == nil })
		if len(v) == 0 {
			d.digests[path] = state.EmptyObject
		}
		for name, member := range v {
			if v1beta1 {
				member = inV1Beta2Form(name, member)
			}
			// A variable's value or schema is the user's own, whatever its fields are called.
			d.walk(path+"."+name, member, v1beta1 && name != "value" && name != "schema")
		}
	case []any:
		if len(v) == 0 {
			d.digests[path] = state.EmptyList
		}
		for i, key := range itemKeys(path, v) {
			d.walk(path+"["+key+"]", v[i], v1beta1)
		}
	case string:
		var patch map[string]any
		if strings.Contains(path, "Patches[") && json.Unmarshal([]byte(v), &patch) == nil {
			// AKS objects hold their merge patches as JSON in a string.
			d.walk(path, patch, false)
			return
		}
		d.digests[path] = state.DigestOf(v)
	case float64:
		d.digests[path] = digestOfNonText(path, strconv.FormatFloat(v, 'f', -1, 64))
	case bool:
		d.digests[path] = digestOfNonText(path, strconv.FormatBool(v))
	}
}

// textField matches the fields of a kubeadm spec in which people forget the quotes, so that an API server refuses them.
var textField = regexp.MustCompile(`^spec\.[a-zA-Z.]*(xtraArgs\[\d+\]\.value|files\[\d+\]\.permissions)$`)

func digestOfNonText(path, value string) state.Digest {
	if textField.MatchString(path) {
		return state.NotText
	}
	return state.DigestOf(value)
}

// inV1Beta2Form converts the values that Cluster API's v1beta1 writes differently:
// arguments go from a map to a list sorted by name, and durations to seconds.
func inV1Beta2Form(name string, value any) any {
	switch name {
	case "extraArgs", "kubeletExtraArgs":
		if args, ok := value.(map[string]any); ok {
			list := make([]any, 0, len(args))
			for _, arg := range slices.Sorted(maps.Keys(args)) {
				if args[arg] != nil {
					list = append(list, map[string]any{"name": arg, "value": args[arg]})
				}
			}
			return list
		}
	case "timeoutForControlPlane", "timeout", "ttl", "nodeDrainTimeout", "nodeVolumeDetachTimeout", "nodeDeletionTimeout":
		written, _ := value.(string)
		if duration, err := time.ParseDuration(written); err == nil {
			return duration.Seconds()
		}
	}
	return value
}

// itemKeys names the items of a list: by their own names where order means nothing, else by index.
func itemKeys(path string, list []any) []string {
	keys, taken := make([]string, len(list)), map[string]bool{}
	for i, item := range list {
		fields, _ := item.(map[string]any)
		var key string
		switch path[strings.LastIndexByte(path, '.')+1:] {
		case "variables", "overrides", "machineDeployments", "machinePools":
			name, _ := fields["name"].(string)
			class, _ := fields["class"].(string)
			key = cmp.Or(name, class)
		case "resources":
			key, _ = fields["kind"].(string)
		}
		if key == "" || taken[key] {
			key += strconv.Itoa(i)
		}
		keys[i], taken[key] = key, true
	}
	return keys
}
