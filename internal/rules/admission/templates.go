package admission

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/capz-doctor/capz-doctor/internal/rules/clusterapi"
	"github.com/capz-doctor/capz-doctor/internal/state"
)

const templateSpec = "spec.template.spec"

func (r *review) refuseEdits(paths []string, instead string) {
	for _, field := range clusterapi.FieldNames(templateSpec+".", paths) {
		r.refuse(field, "cannot be changed in a template", instead)
	}
}

// template checks the templates of which only digests are kept.
func (r *review) template() {
	const instead = "Make a template with a new name, and point the ClusterClass to it."
	switch r.next.Kind {
	case state.KindKubeadmConfigTemplate:
		r.schema()
		r.kubeadm(templateSpec)
	case "KubeadmControlPlaneTemplate":
		const field = templateSpec + ".kubeadmConfigSpec"
		if r.kubeadm(field); r.hasOld() {
			paths := clusterapi.KubeadmOf(r.old, field, r.Core).Differences(clusterapi.Applied(r.next, r.old, field, r.Core).Digests)
			r.refuseEdits(clusterapi.FieldNames("kubeadmConfigSpec.", paths), instead)
			r.refuseEdits(overwritten(r.old.Digests.Without(field).Under(templateSpec), r.next.Digests.Under(templateSpec)), instead)
		}
	case "AzureClusterTemplate":
		if r.hasOld() {
			// The webhook fills in most of the network, so what a manifest leaves out is no edit.
			was, is := r.old.Digests.Under(templateSpec), r.next.Digests.Under(templateSpec)
			edited := is.Where(func(path string, digest state.Digest) bool { return !digest.IsZero() && was[path] != digest })
			r.refuseEdits(edited.Paths(), instead)
		}
	}
}

func (r *review) machineTemplate() {
	written := r.next.Digests.Under(templateSpec)
	if !r.hasOld() {
		r.networkInterfaces(templateSpec)
		if written.Has("networkInterfaces[0]") && written.Has("acceleratedNetworking") {
			r.refuse(templateSpec+".acceleratedNetworking", "is set together with networkInterfaces", "Set it inside networkInterfaces.")
		}
		return
	}
	const key = "sshPublicKey"
	was, is := defaultedVM(r.old.Digests.Under(templateSpec)), defaultedVM(written)
	switch value, set := written[key]; {
	case !set, !was.Has(key) && r.old.Stored():
		delete(was, key)
		delete(is, key)
	case value.IsEmpty() && was.Has(key):
		delete(was, key)
		r.refuse(templateSpec+"."+key, "is empty, so the webhook makes a new key, which differs from the stored one", "Leave the field out, or write the stored key.")
	}
	r.refuseEdits(was.Differences(is), "Make an AzureMachineTemplate with a new name, and point infrastructureRef to it. That replaces the machines.")
}

// defaultedVM applies the defaults of the CRD and of the webhook to a machine template.
func defaultedVM(written state.Digests) state.Digests {
	d := written.Where(func(path string, digest state.Digest) bool {
		return !digest.IsEmpty() && (digest != state.False || !strings.HasSuffix(path, "thirdPartyImage"))
	})
	fill := func(path, value string) {
		if _, set := d[path]; !set {
			d[path] = state.DigestOf(value)
		}
	}
	if written.Has("spotVMOptions") {
		// Even an empty one asks for Spot.
		d["spotVMOptions"] = state.EmptyObject
	}
	fill("identity", "None")
	fill("osDisk.cachingType", "None")
	fill("osDisk.osType", "Linux")
	if !d.Has("networkInterfaces") {
		d.Move("subnetName", "networkInterfaces[0].subnetName")
		d.Move("acceleratedNetworking", "networkInterfaces[0].acceleratedNetworking")
	}
	for i := 0; i == 0 || written.Has(fmt.Sprintf("networkInterfaces[%d]", i)); i++ {
		fill(fmt.Sprintf("networkInterfaces[%d].privateIPConfigs", i), "1")
	}
	taken := slices.Collect(maps.Values(d.Where(func(path string, _ state.Digest) bool { return strings.HasSuffix(path, "].lun") })))
	for i, lun := 0, 0; d.Has(fmt.Sprintf("dataDisks[%d]", i)); i++ {
		disk := fmt.Sprintf("dataDisks[%d]", i)
		for ; !d.Has(disk + ".lun"); lun++ {
			if !slices.Contains(taken, state.DigestOf(strconv.Itoa(lun))) {
				fill(disk+".lun", strconv.Itoa(lun))
			}
		}
		if d.Is(disk+".managedDisk.storageAccountType", "UltraSSD_LRS") {
			fill(disk+".cachingType", "None")
		}
		fill(disk+".cachingType", "ReadWrite")
	}
	return d
}
