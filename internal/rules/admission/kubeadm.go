package admission

import (
	"slices"
	"strconv"
	"strings"

	"github.com/capz-doctor/capz-doctor/internal/rules/clusterapi"
	"github.com/capz-doctor/capz-doctor/internal/state"
)

// kubeadm checks the kubeadm spec at a field, of any kind of object.
func (r *review) kubeadm(field string) {
	written := r.next.Digests.Under(field)
	spec := written.Where(func(_ string, digest state.Digest) bool { return !digest.IsEmpty() })
	// seen holds each file's path, and each argument's name with its list.
	seen := map[string]bool{}
	for _, path := range slices.SortedFunc(slices.Values(spec.Paths()), byIndex) {
		item, member, _ := strings.Cut(path, "].")
		list, _, _ := strings.Cut(item, "[")
		item += "]"
		switch {
		case list == "files" && member == "content" && spec.Has(item+".contentFrom"):
			r.refuse(field+"."+item, "has both content and contentFrom", "Keep one of them.")
		case list == "users" && member == "passwd" && spec.Has(item+".passwdFrom"):
			r.refuse(field+"."+item, "has both passwd and passwdFrom", "Keep one of them.")
		case list == "files" && member == "path", strings.HasSuffix(list, "xtraArgs") && member == "name":
			if key := list + string(spec[path]); seen[key] {
				r.refuse(field+"."+path, "repeats an earlier one", "Keep one item for each %s.", member)
			} else {
				seen[key] = true
			}
		}
	}
	if spec.Has("ignition") && !spec.Is("format", "ignition") {
		r.refuse(field+".format", "is not ignition, although ignition is set", "Set the format, or remove ignition.")
	}
	if !r.next.IsV1Beta1() {
		r.kubeadmSchema(field, written)
	}
}

// byIndex puts the tenth item of a list after the ninth.
func byIndex(a, b string) int {
	index := func(path string) int {
		_, rest, _ := strings.Cut(path, "[")
		digits, _, _ := strings.Cut(rest, "]")
		n, _ := strconv.Atoi(digits)
		return n
	}
	return index(a) - index(b)
}

// mayBeEmpty holds the fields of a kubeadm spec that v1beta2's schema allows to be empty.
var mayBeEmpty = []string{
	"taints", "filesystems", "partitions", "extraOpts", "servers", "sshAuthorizedKeys",
	"featureGates", "controlPlane", "config", "value", "pathType", "effect", "key", "valueFrom",
}

// kubeadmSchema applies what v1beta2's schema adds. An API server lets pass a value that is already stored.
func (r *review) kubeadmSchema(field string, written state.Digests) {
	var asMaps []string
	for _, path := range written.Paths() {
		if r.old != nil && !r.old.IsV1Beta1() {
			if stored, ok := r.old.Digests[field+"."+path]; ok && stored == written[path] {
				continue
			}
		}
		if list, _, isMap := strings.Cut(path, "xtraArgs."); isMap {
			asMaps = append(asMaps, list+"xtraArgs")
		} else if written[path].IsEmpty() && !slices.Contains(mayBeEmpty, clusterapi.LastField(path)) && !strings.Contains(path, "extraEnvs[") {
			r.refuse(field+"."+path, "is empty, which v1beta2 does not allow", "Leave it out.")
		}
	}
	for _, list := range slices.Compact(asMaps) {
		r.refuse(field+"."+list, "is a map, and v1beta2 takes a list", "Write each argument as name and value. Sort them by name, or the new order starts a roll.")
	}
}

const (
	clusterConfiguration = "clusterConfiguration"
	healthTimeout        = ".timeouts.controlPlaneComponentHealthCheckSeconds"
)

func (r *review) controlPlaneKubeadm() {
	spec := r.next.Digests.Under(clusterapi.KubeadmField)
	if etcd := clusterConfiguration + ".etcd"; spec.Has(etcd+".external") && spec.Has(etcd+".local") {
		r.refuse(clusterapi.KubeadmField+"."+etcd+".local", "is set together with external", "Keep the one that the cluster runs on.")
	}
	if spec["initConfiguration"+healthTimeout] != spec["joinConfiguration"+healthTimeout] {
		r.refuse(clusterapi.KubeadmField+".joinConfiguration"+healthTimeout, "differs from that of initConfiguration", "Give both the same value.")
	}
}

// controlPlaneUpdate refuses what lies outside the webhook's list of fields that may change.
func (r *review) controlPlaneUpdate(old, next *state.ControlPlane) {
	const prefix = clusterapi.KubeadmField + "."
	was, is := clusterapi.KubeadmOf(r.old, clusterapi.KubeadmField, r.Core), clusterapi.Applied(r.next, r.old, clusterapi.KubeadmField, r.Core)
	frozen := []string{"controlPlaneEndpoint", "certificatesDir", "caCertificateValidityPeriodDays", "networking", "clusterName", "kubernetesVersion"}
	// These may be edited, but not removed whole.
	needed := []string{clusterConfiguration, "initConfiguration", "joinConfiguration"}
	if !r.Core.Has(clusterapi.StoresV1Beta2) {
		frozen, needed = append(frozen, "etcd.local.extraEnvs"), append(needed, clusterConfiguration+".etcd.local")
	}
	if r.Core.Has(clusterapi.FreezesFeatureGates) {
		frozen = append(frozen, "featureGates")
	}
	for _, path := range was.Under(clusterConfiguration).Only(frozen...).Differences(is.Under(clusterConfiguration).Only(frozen...)) {
		r.refuse(prefix+clusterConfiguration+"."+path, immutableWhy, newCluster)
	}
	if old.ExternalEtcd() != next.ExternalEtcd() {
		r.refuse(prefix+clusterConfiguration+".etcd.external", "cannot be added or removed", newCluster)
		return
	}
	for _, field := range needed {
		if was.Has(field) && !is.Has(field) && !r.next.Digests.Has(prefix+field) {
			r.refuse(prefix+field, "cannot be removed", "Keep it, and edit the fields inside it.")
		}
	}
	if !r.Core.Has(clusterapi.SkipsCoreDNSCheck) || !next.Annotated(state.AnnotationSkipCoreDNS) {
		tag := func(c *state.ControlPlane) string {
			version, _, _ := strings.Cut(c.Spec.KubeadmConfigSpec.ClusterConfiguration.DNS.ImageTag, "_")
			return version
		}
		r.noDowngrade(prefix+clusterConfiguration+".dns.imageTag", tag(old), tag(next))
	}
}
