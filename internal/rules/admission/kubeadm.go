package admission

import (
	"fmt"
	"strings"

	"github.com/capz-doctor/capz-doctor/internal/rules/clusterapi"
	"github.com/capz-doctor/capz-doctor/internal/state"
)

// argumentLists holds the lists of a kubeadm spec in which each name may occur once.
var argumentLists = []string{
	"clusterConfiguration.apiServer.extraArgs", "clusterConfiguration.controllerManager.extraArgs",
	"clusterConfiguration.scheduler.extraArgs", "clusterConfiguration.etcd.local.extraArgs",
	"initConfiguration.nodeRegistration.kubeletExtraArgs", "joinConfiguration.nodeRegistration.kubeletExtraArgs",
}

// kubeadm checks the kubeadm spec at a field, of any kind of object.
func (r *review) kubeadm(field string) {
	spec := withoutEmpty(r.next.Digests.Under(field))
	for _, list := range argumentLists {
		r.unique(field+"."+list, spec.Items(list), "name")
	}
	r.unique(field+".files", spec.Items("files"), "path")
	for list, member := range map[string]string{"files": "content", "users": "passwd"} {
		for i, item := range spec.Items(list) {
			if item.Has(member) && item.Has(member+"From") {
				r.refuse(fmt.Sprintf("%s.%s[%d]", field, list, i), "has both "+member+" and "+member+"From", "Keep one of them.")
			}
		}
	}
	if spec.Is("format", "ignition") {
		r.gated(clusterapi.IgnitionGate, field+".format")
		r.ignition(field, spec)
	} else if spec.Has("ignition") {
		r.refuse(field+".format", "is not ignition, although ignition is set", "Set the format, or remove ignition.")
	}
}

// unique refuses an item whose member has the value of an earlier item's.
func (r *review) unique(list string, items []state.Digests, member string) {
	seen := map[state.Digest]bool{}
	for i, item := range items {
		value, set := item[member]
		if set && seen[value] {
			r.refuse(fmt.Sprintf("%s[%d].%s", list, i, member), "repeats an earlier one", "Keep one item for each "+member+".")
		}
		seen[value] = true
	}
}

// ignition refuses what only cloud-init can do.
func (r *review) ignition(field string, spec state.Digests) {
	for _, path := range spec.Paths() {
		unsupported := false
		switch listIndex.ReplaceAllString(path, "") {
		case "bootCommands", "diskSetup.filesystems.replaceFS", "diskSetup.filesystems.partition":
			unsupported = true
		case "users.inactive", "useExperimentalRetryJoin":
			unsupported = spec[path] == state.True
		case "files.encoding":
			unsupported = spec.Is(path, "gzip") || spec.Is(path, "gzip+base64")
		case "diskSetup.partitions.tableType":
			unsupported = !spec.Is(path, "gpt")
		}
		if unsupported {
			r.refuse(field+"."+strings.TrimSuffix(path, "[0]"), "is not supported with the format ignition", "Remove it, or use cloud-config.")
		}
	}
}

func withoutEmpty(d state.Digests) state.Digests {
	return d.Where(func(_ string, digest state.Digest) bool { return !digest.IsEmpty() })
}
