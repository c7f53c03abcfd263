package admission

import (
	"regexp"
	"slices"
	"strings"

	"github.com/capz-doctor/capz-doctor/internal/rules/clusterapi"
	"github.com/capz-doctor/capz-doctor/internal/state"
)

// The tables below are from the CRDs of Cluster API v1.13.3. Each names a field by the end of its path, without indexes.
var (
	enums = map[string][]string{
		"files.encoding":                           {"base64", "gzip", "gzip+base64"},
		"kubeadmConfigSpec.format":                 {"cloud-config", "ignition"},
		"spec.format":                              {"cloud-config", "ignition"},
		"nodeRegistration.imagePullPolicy":         {"Always", "IfNotPresent", "Never"},
		"clusterConfiguration.encryptionAlgorithm": {"ECDSA-P256", "ECDSA-P384", "RSA-2048", "RSA-3072", "RSA-4096"},
		"rollingUpdate.deletePolicy":               {"Random", "Newest", "Oldest"},
		"deletion.order":                           {"Random", "Newest", "Oldest"},
	}
	// required holds the members that an object must have.
	required = map[string][]string{
		"files":                   {"path"},
		"users":                   {"name"},
		"secret":                  {"name", "key"},
		"extraArgs":               {"name", "value"},
		"kubeletExtraArgs":        {"name", "value"},
		"extraVolumes":            {"name", "hostPath", "mountPath"},
		"nodeRegistration.taints": {"key", "effect"},
		"filesystems":             {"device", "filesystem"},
		"etcd.external":           {"endpoints", "caFile", "certFile", "keyFile"},
	}
	// mayBeEmpty holds the fields that v1beta2 allows to be empty, and those that a webhook fills in before that is checked.
	mayBeEmpty = strings.Fields(`spec.template.spec nodeRegistration.taints taints.key taints.effect value filesystems partitions extraOpts servers
		sshAuthorizedKeys featureGates joinConfiguration.controlPlane authProvider.config pathType
		selector matchLabels matchExpressions values labels annotations bootstrap dataSecretName failureDomains
		rollout strategy strategy.type rollingUpdate template.metadata template.spec.deletion`)
	// movedInV1Beta2 holds the fields of v1beta1 that v1beta2 lacks, with their new places.
	movedInV1Beta2 = map[string]string{
		"spec.strategy":                          "spec.rollout.strategy",
		"spec.rolloutStrategy":                   "spec.rollout.strategy",
		"spec.rolloutAfter":                      "spec.rollout.after",
		"spec.rolloutBefore":                     "spec.rollout.before",
		"machineTemplate.infrastructureRef":      "machineTemplate.spec.infrastructureRef",
		"infrastructureRef.apiVersion":           "apiGroup",
		"configRef.apiVersion":                   "apiGroup",
		"discovery.timeout":                      "timeouts.tlsBootstrapSeconds",
		"clusterConfiguration.networking":        "the network in the Cluster's spec.clusterNetwork",
		"clusterConfiguration.clusterName":       "the name only on the Cluster",
		"clusterConfiguration.kubernetesVersion": "the version only in spec.version",
		"nodeDrainTimeout":                       "deletion.nodeDrainTimeoutSeconds",
		"apiServer.timeoutForControlPlane":       "timeouts.controlPlaneComponentHealthCheckSeconds, in both initConfiguration and joinConfiguration",
	}
	// newInV1Beta2 holds the fields of v1beta2 that v1beta1 lacks, with their old places.
	newInV1Beta2 = map[string]string{
		"spec.rollout":               "the strategy, rolloutAfter and rolloutBefore directly under spec",
		"machineTemplate.spec":       "its fields directly under machineTemplate",
		"infrastructureRef.apiGroup": "apiVersion",
		"configRef.apiGroup":         "apiVersion",
	}
)

var listIndex = regexp.MustCompile(`\[[^]]*\]`)

// suffixes returns the ways in which a table may name a path: "a.b[0].c" gives "a.b.c", "b.c" and "c".
func suffixes(path string) []string {
	var all []string
	for rest, more := listIndex.ReplaceAllString(path, ""), true; more; _, rest, more = strings.Cut(rest, ".") {
		all = append(all, rest)
	}
	return all
}

func lookUp[T any](table map[string]T, path string) (entry T, found bool) {
	for _, name := range suffixes(path) {
		if entry, found = table[name]; found {
			break
		}
	}
	return entry, found
}

// userKeys matches a path inside a map whose keys are the user's, or inside a type of Kubernetes' own.
var userKeys = regexp.MustCompile(`\.(labels|annotations|matchLabels|featureGates|config)\.|\.extraEnvs\[`)

// schema checks a group or a kubeadm template against its CRD. An API server lets pass a value that is already stored.
func (r *review) schema() {
	written := r.next.Digests
	var stored state.Digests
	if r.old != nil && r.old.APIVersion == r.next.APIVersion {
		stored = r.old.Digests
	}
	has, had, checked := fieldsOf(written), fieldsOf(stored), map[string]bool{}
	for _, path := range written.Paths() {
		if userKeys.MatchString(path) {
			continue
		}
		if was, kept := stored[path]; !kept || was != written[path] {
			r.value(path, written[path])
		}
		for _, field := range fieldsOn(path) {
			if field != path && !checked[field] {
				checked[field] = true
				r.members(field, has, had)
			}
		}
	}
}

// fieldsOf returns each path of a spec, and each object and list that one lies in.
func fieldsOf(d state.Digests) map[string]bool {
	fields := map[string]bool{}
	for path := range d {
		for _, field := range fieldsOn(path) {
			fields[field], fields[strings.TrimSuffix(field, "[0]")] = true, true
		}
	}
	return fields
}

// fieldsOn returns the fields that lead to a path: "a.b[0].c" gives "a", "a.b[0]" and itself.
func fieldsOn(path string) []string {
	var fields []string
	for i := range len(path) {
		if path[i] == '.' {
			fields = append(fields, path[:i])
		}
	}
	return append(fields, path)
}

func (r *review) members(field string, has, had map[string]bool) {
	if strings.HasSuffix(field, "xtraArgs") {
		if !r.next.IsV1Beta1() {
			r.refuse(field, "is a map, and v1beta2 takes a list", "Write each argument as name and value. Sort them by name, or the new order starts a roll.")
		}
		return
	}
	members, _ := lookUp(required, field)
	for _, member := range members {
		if path := field + "." + member; !has[path] && (had[path] || !had[field]) {
			r.refuse(path, "is missing", "Add it.")
		}
	}
}

func (r *review) value(path string, digest state.Digest) {
	foreign, version := movedInV1Beta2, "v1beta2"
	if r.next.IsV1Beta1() {
		foreign, version = newInV1Beta2, "v1beta1"
	}
	for _, field := range fieldsOn(path) {
		if instead, found := lookUp(foreign, field); found {
			r.refuse(field, "is no field of "+version, "Write "+instead+".")
			return
		}
	}
	allowed, isEnum := lookUp(enums, path)
	switch {
	case digest == state.NotText:
		r.refuse(path, "is not text", "Put the value in quotes.")
	case digest.IsEmpty():
		if !r.next.IsV1Beta1() && !slices.ContainsFunc(suffixes(path), func(name string) bool { return slices.Contains(mayBeEmpty, name) }) {
			r.refuse(path, "is empty, which v1beta2 does not allow", "Leave it out.")
		}
	case isEnum && !slices.ContainsFunc(allowed, func(value string) bool { return digest == state.DigestOf(value) }):
		r.refuse(path, "is not a value that the field takes", "Write one of "+strings.Join(allowed, ", ")+".")
	}
}

// gated refuses a field whose feature gate is off.
func (r *review) gated(gate, field string) {
	if slices.Contains(r.GatesOff, gate) {
		r.refuse(field, "needs the feature gate "+gate+", which is off by default",
			"Install Cluster API with "+clusterapi.GateVariable(gate)+"=true first. If the gate is on, add the controllers' Deployments to the input.")
	}
}
