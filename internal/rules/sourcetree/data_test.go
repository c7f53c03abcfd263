package sourcetree

import (
	"testing"

	"github.com/capz-doctor/capz-doctor/internal/rules/release"
)

func TestChangedDataIsNotChangedLogic(t *testing.T) {
	checkAll(t, map[string]scenario{
		"image name": {edits: []edit{{namesFile, "penguin-24", "penguin-26"}}, change: func(r *release.Release) { r.Images.Linux.GalleryImage = "penguin-26" }},
		"name through a local and a variable": {
			edits: []edit{{namesFile, "window-2030", "window-2040"}}, change: func(r *release.Release) { r.Images.Windows.GalleryImage = "window-2040" },
		},
		"constant behind a constant": {
			edits: []edit{{namesFile, `= "toy"`, `= "game"`}},
			change: func(r *release.Release) {
				r.Images.Linux.Gallery, r.Images.Windows.Gallery = "game-gallery", "game-gallery"
			},
		},
		"constant in a package named unlike its folder": {
			edits: []edit{
				{"util/image-names/a.go", "", "package names\ntype Kind string\nconst SKU = Kind(`king`)"},
				{pickFile, `"emperor"`, "string(names.SKU)"}, {pickFile, "import (", `import ("example.org/toy/util/image-names"`},
			},
			change: func(r *release.Release) { r.Images.Linux.SKU = "king" },
		},
		"range": {edits: []edit{{pickFile, "<2.0.0", "<=2.1.0"}}, change: func(r *release.Release) { r.Images.Linux.TableRange = "<=2.1.0" }},
		"table entry": {
			edits: []edit{{pickFile, `"first"`, `"first", "1.1.0": azure.Broken`}}, change: func(r *release.Release) { r.Images.Linux.Table["1.1.0"] = "Broken" },
		},
		"table renamed and read elsewhere": {
			edits: []edit{{pickFile, "penguins", "birds"}, {pickFile, "var panes", "func count() int { for range birds {}; return len(birds) }\nvar panes"}},
		},
		"gate in the manifest": {
			edits: []edit{{managerManifest, "${EXP_TURBO:=false}", "${EXP_FAST:-true},Plain=false"}},
			change: func(r *release.Release) {
				r.Gates["Turbo"], r.Gates["Plain"] = release.Gate{Default: true, Variable: "EXP_FAST"}, release.Gate{}
			},
		},
		"gate in the code": {edits: []edit{{gatesFile, "Quiet: {Default: true}", "Quiet: {}"}}, change: func(r *release.Release) { r.Gates["Quiet"] = release.Gate{} }},
		"strategy": {
			edits: []edit{{poolCRD, "Newest", "Random"}, {typesFile, "Newest", "Random"}}, change: func(r *release.Release) { r.Strategy.DeletePolicy = "Random" },
		},
		"strategy without a CRD":   {edits: []edit{{file: poolCRD}}},
		"strategy without markers": {edits: []edit{{file: typesFile}}},
		"replaced Cluster API": {
			edits:  []edit{{"go.mod", "go 1.26", "replace (\nsigs.k8s.io/cluster-api v1.0.0 => ../old\nsigs.k8s.io/cluster-api => sigs.k8s.io/cluster-api v1.49.0\n)"}},
			change: func(r *release.Release) { r.ClusterAPI = "v1.49.0" },
		},
		"core API": {edits: []edit{{poolFile, "api/core/v1beta2", "exp/api/v1beta1"}}, change: func(r *release.Release) { r.CoreAPI = "v1beta1" }},
	})
}

func TestUnreadableImageDataIsUnknown(t *testing.T) {
	noName := func(r *release.Release) { r.Images.Linux.Rule, r.Images.Linux.GalleryImage = "", "" }
	noTable := func(r *release.Release) { r.Images.Linux.Rule, r.Images.Linux.Table = "", nil }
	scenarios := map[string]scenario{
		"computed": {
			[]edit{{namesFile, "PenguinName", "old"}, {"azure/env.go", "", "package azure\nvar PenguinName = lookUp()"}},
			noName, []string{"linuxImage: PenguinName is not a constant"},
		},
		"cyclic":  {[]edit{{namesFile, `"penguin-24"`, "PenguinName + PenguinName"}}, noName, []string{"linuxImage: PenguinName is not a constant"}},
		"missing": {[]edit{{namesFile, "PenguinName", "old"}}, noName, []string{"linuxImage: PenguinName is missing"}},
		"empty":   {[]edit{{namesFile, `"penguin-24"`, `""`}}, noName, []string{"linuxImage: PenguinName is empty"}},
		"twice": {
			[]edit{{"azure/gov.go", "", "package azure\nconst PenguinName = `other`"}}, noName, []string{"linuxImage: PenguinName is declared more than once"},
		},
		"set by a flag in another package": {
			[]edit{{"main.go", "", "package main\nimport az `example.org/toy/azure`\nfunc main() { bind(&az.WindowName) }"}},
			func(r *release.Release) { r.Images.Windows.Rule, r.Images.Windows.GalleryImage = "", "" },
			[]string{"windowsImage: WindowName is changed by other code"},
		},
		"range": {
			[]edit{{pickFile, "<2.0.0", "below two"}},
			func(r *release.Release) { r.Images.Linux.Rule, r.Images.Linux.TableRange = "", "" },
			[]string{"linuxImage: the version range in Service.GetDefaultLinuxImage does not parse"},
		},
		"table entry": {[]edit{{pickFile, `"first"`, "newest()"}}, noTable, []string{"linuxImage: penguins is not a constant"}},
		"table built": {[]edit{{pickFile, `map[string]string{"1.0.0": "first"}`, "load()"}}, noTable, []string{"linuxImage: penguins is not a constant"}},
	}
	for _, statement := range []string{`penguins["2"] = "x"`, `delete(penguins, "1.0.0")`, "penguins = nil", "fill(penguins)", "alias := penguins"} {
		scenarios[statement] = scenario{
			[]edit{{imagesDir + "/init.go", "", "package virtualmachineimages\nfunc init() { " + statement + " }"}},
			noTable, []string{"linuxImage: penguins is changed by other code"},
		}
	}
	checkAll(t, scenarios)
}

func TestUnreadableSettingsAreUnknown(t *testing.T) {
	noGates := func(r *release.Release) { r.Gates = nil }
	checkAll(t, map[string]scenario{
		"no manifest":    {[]edit{{file: managerManifest}}, noGates, []string{"gates: the manager container of " + managerManifest + " is missing"}},
		"no gate table":  {[]edit{{file: gatesFile}}, noGates, []string{"gates: the table of feature gates is missing"}},
		"no default":     {[]edit{{managerManifest, "EXP_TURBO:=false", "EXP_TURBO"}}, noGates, []string{"gates: the default of Turbo is neither true nor false"}},
		"computed gate":  {[]edit{{gatesFile, "Quiet: {Default: true}", "Quiet: {Default: night()}"}}, noGates, []string{"gates: the default of Quiet is not a constant"}},
		"gates modified": {[]edit{{gatesFile, "registry.Add", "delete(table, Quiet); registry.Add"}}, noGates, []string{"gates: table is changed by other code"}},
		"defaults disagree": {
			[]edit{{typesFile, "default:=2", "default:=3"}}, func(r *release.Release) { r.Strategy.MaxUnavailable = "" },
			[]string{"strategy: the default maxUnavailable differs between the places that set it"},
		},
		"new policy": {
			[]edit{{poolCRD, "Newest", "Cheapest"}, {file: typesFile}}, func(r *release.Release) { r.Strategy.DeletePolicy = "" },
			[]string{"strategy: the default deletePolicy is not a known value"},
		},
		"no defaults": {
			[]edit{{file: poolCRD}, {file: typesFile}}, func(r *release.Release) { r.Strategy = release.Strategy{} },
			[]string{"strategy: the default deletePolicy is missing", "strategy: the default maxSurge is missing", "strategy: the default maxUnavailable is missing"},
		},
		"versions": {
			[]edit{{file: asoKustomization}, {"go.mod", "go 1.26", "replace sigs.k8s.io/cluster-api => ../capi"}, {poolFile, "v1beta2", "v1gamma1"}},
			func(r *release.Release) { r.ASO, r.ClusterAPI, r.CoreAPI = "", "", "" },
			[]string{
				"versions: MachinePoolScope.MachinePool is not of a known Cluster API version",
				"versions: the ASO version in " + asoKustomization + " is missing",
				"versions: the Cluster API version is replaced by a fork or a folder",
			},
		},
	})
}

func TestListingRuleUnderTheFormerName(t *testing.T) {
	renamed := edit{pickFile, "GetDefaultLinuxImage", "GetDefaultUbuntuImage"}
	known := record(t, toyTree(t, renamed))
	known[imagesDir+".Service.GetDefaultUbuntuImage"][0].Means[release.TopicLinuxImage] = string(release.MarketplaceListing)
	known[imagesDir+".Service.GetDefaultWindowsImage"][0].Means[release.TopicWindowsImage] = string(release.MarketplaceListing)
	scenario{edits: []edit{renamed, {pickFile, `"sash"`, `"bay"`}}, change: func(r *release.Release) {
		r.Images.Linux = release.OSImages{Rule: release.MarketplaceListing, Publisher: "acme", Offer: "birds"}
		r.Images.Windows = release.OSImages{Rule: release.MarketplaceListing, Publisher: "acme", Offer: "glass", DefaultOS: "bay"}
	}}.check(t, known)
}

func TestFormThatSuitsOnlySomeNames(t *testing.T) {
	known := record(t, toyTree(t))
	known[imagesDir+".Service.GetDefaultWindowsImage"][0].GalleryImage = "2030$"
	scenario{}.check(t, known)
	scenario{
		[]edit{{namesFile, "2030", "2040"}},
		func(r *release.Release) { r.Images.Windows.Rule, r.Images.Windows.GalleryImage = "", "window-2040" },
		[]string{"windowsImage: WindowName does not go with this form of Service.GetDefaultWindowsImage"},
	}.check(t, known)
}
