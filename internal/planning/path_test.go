package planning_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/capz-doctor/capz-doctor/internal/analysis"
	"github.com/capz-doctor/capz-doctor/internal/diagnosis/code"
	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/test/support/testfleet"
)

func TestAPoolCanRollAtTwoHops(t *testing.T) {
	r := planTo(t, testfleet.Case(t, "windows-default-1-30-4"), "v1.26.0")
	var hops []string
	for _, hop := range r.Path {
		hops = append(hops, hop.Version+strings.Repeat("!", len(hop.Rolls)))
	}
	if got, want := strings.Join(hops, " "), "v1.18.5! v1.19.6 v1.20.5 v1.21.3 v1.22.4 v1.23.3 v1.24.3 v1.25.2! v1.26.0"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	wantText(t, r.Path[4].Command, "clusterctl upgrade apply", "--core cluster-api:v1.11.11", "--infrastructure azure:v1.22.4")
	wantFindings(t, r, code.UpgradeSkipsMinor, "warning")
	wantFindings(t, r, code.UpgradeIsDowngrade)
	wantText(t, testfleet.WithCode(r, code.PathRollsNodes)[0].Summary, "v1.18.5 and again at v1.25.2")
	wantFindings(t, planTo(t, testfleet.Case(t, "windows-default-1-30-4"), "v1.18.5"), code.UpgradeSkipsMinor)
	wantFindings(t, planTo(t, testfleet.Case(t, "explicit-marketplace"), "v1.17.4"), code.UpgradeIsDowngrade, "warning")
}

func TestARollOnTheWayIsNotHiddenByTheTarget(t *testing.T) {
	listing := func(build string) azure { return azure{listing: func(string) []string { return []string{build} }} }
	r := listing("129.7.20250101").plan(t, testfleet.Case(t, "linux-default-from-1-16"), toGallery)
	wantPlan(t, r, "mp0", "unchanged 0")
	wantFindings(t, r, code.PathRollsNodes, "warning mp0")
	wantFindings(t, listing("129.7.20240717").plan(t, testfleet.Case(t, "linux-default-from-1-16"), toGallery), code.PathRollsNodes)
}

func TestCore(t *testing.T) {
	st := testfleet.Case(t, "explicit-marketplace")
	wantFindings(t, planTo(t, st, "v1.21.3"), code.CoreTooOld)
	wantFindings(t, planTo(t, st, "v1.22.0"), code.CoreTooOld, "warning")
	wantFindings(t, plan(t, st, analysis.Plan{To: "v1.22.0", CoreTo: "v1.10.9"}), code.CoreTooOld, "error")
	wantText(t, plan(t, st, analysis.Plan{To: "v1.22.0", CoreTo: "v1.11.3"}).Path[4].Command, "cluster-api:v1.11.3")
	testfleet.Named(t, st.Kubernetes.Providers, "cluster-api").Version = "v1.11.0"
	wantFindings(t, planTo(t, st, "v1.22.0"), code.CoreTooOld)
}

func changesBetween(t *testing.T, st *state.State, from, to string) []string {
	r := testfleet.Analyse(t, st, analysis.Request{From: from, Plan: &analysis.Plan{To: to}})
	var changes []string
	for _, f := range testfleet.WithCode(r, code.BehaviourChanges) {
		at, _, _ := strings.Cut(f.Summary, ":")
		changes = append(changes, at+" "+string(f.Severity))
	}
	return changes
}

func TestOnlyTheChangesBetweenTheReleasesAreListed(t *testing.T) {
	plain, external := testfleet.Case(t, "explicit-marketplace"), testfleet.Case(t, "external-image-same")
	for _, c := range []struct {
		st       *state.State
		from, to string
		want     []string
	}{
		{plain, "v1.18.0", "v1.18.5", nil},
		{plain, "v1.17.2", "v1.17.5", []string{"v1.17.3 info"}},
		{plain, "v1.21.1", "v1.21.3", []string{"v1.21.2 info"}},
		{external, "v1.21.1", "v1.21.3", []string{"v1.21.2 warning"}},
		{external, "v1.21.2", "v1.22.0", nil},
		{plain, "v1.24.2", "v1.25.0", []string{"v1.25.0 info", "v1.25.0 info", "v1.25.0 warning"}},
	} {
		if got := changesBetween(t, c.st, c.from, c.to); !slices.Equal(got, c.want) {
			t.Errorf("%s to %s: got %q, want %q", c.from, c.to, got, c.want)
		}
	}
}

func TestIdentityRef(t *testing.T) {
	st := testfleet.Case(t, "pinned-from-1-13")
	install(st, "v1.12.4")
	wantFindings(t, planTo(t, st, "v1.13.6"), code.IdentityRefMissing)
	st.Kubernetes.AzureClusters[0].Spec.IdentityRef = state.Ref{}
	wantFindings(t, planTo(t, st, "v1.13.6"), code.IdentityRefMissing, "error c1")
	install(st, "v1.10.8")
	r := planTo(t, st, "v1.13.6")
	wantFindings(t, r, code.IdentityRefMissing, "error c1")
	wantText(t, strings.Join(r.Notes, " "), "older than the catalogue")
}

const (
	staleCRD = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: managedclusters.containerservice.azure.com}
spec: {group: containerservice.azure.com}
status: {storedVersions: [v1api20231001storage, v1api20240901storage]}
`
	managedCluster = `{apiVersion: containerservice.azure.com/v1api20240901, kind: ManagedCluster, metadata: {name: aks}}`
	embedding      = `
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureASOManagedControlPlane
metadata: {name: aks}
spec: {resources: [{apiVersion: containerservice.azure.com/v1api20231102preview, kind: ManagedCluster}]}
`
)

func TestASOTraps(t *testing.T) {
	st := testfleet.Case(t, "explicit-marketplace")
	install(st, "v1.25.1")
	add(t, st, staleCRD)
	r := planTo(t, st, "v1.26.0")
	if wantFindings(t, r, code.ASOCRDBlocksUpgrade); len(r.Gaps) != 1 {
		t.Errorf("whether the CRD has objects is unread, and the gaps are %+v", r.Gaps)
	}
	st.Reads = []state.Read{{Subject: state.ReadKind, Key: state.KindManagedCluster, Outcome: state.OK}}
	if r = planTo(t, st, "v1.26.0"); len(r.Gaps)+len(testfleet.WithCode(r, code.ASOCRDBlocksUpgrade)) > 0 {
		t.Errorf("an empty CRD blocks nothing, but got %s", asJSON(t, r))
	}
	add(t, st, managedCluster)
	wantFindings(t, planTo(t, st, "v1.26.0"), code.ASOCRDBlocksUpgrade, "error managedclusters.containerservice.azure.com")

	install(st, "v1.23.0")
	add(t, st, embedding)
	wantFindings(t, planTo(t, st, "v1.23.3"), code.ASOCRDBlocksUpgrade)
	wantFindings(t, planTo(t, st, "v1.24.0"), code.ASOCRDBlocksUpgrade, "error aks")
}
