package sourcetree

import (
	"crypto/sha256"
	"fmt"
	"testing"

	"github.com/capz-doctor/capz-doctor/internal/rules/release"
)

const startSpan = `ctx, log, done := tele.StartSpanWithLogger(ctx, "choose"); defer done(); `

// traced adds statements to the selector, with a logger at hand.
func traced(statements string) []edit {
	return []edit{{chooseFile, "_ context", "ctx context"}, {chooseFile, "// start", startSpan + statements}}
}

func TestWhatDoesNotCount(t *testing.T) {
	scenarios := map[string]scenario{}
	for name, edits := range map[string][]edit{
		"comments and layout": {{chooseFile, "picked := broken(toys)", "// why\n\npicked /* ! */ := broken(\n(toys),\n)"}},
		"line ends":           {{chooseFile, "\n", "\r\n"}},
		"import alias":        {{chooseFile, `"example.org/toy/azure"`, `az "example.org/toy/azure"`}, {chooseFile, "azure.", "az."}},
		"library's major":     {{pickFile, "blang/semver", "blang/semver/v4"}},
		"module's name":       {{"go.mod", "example.org", "fork.example"}, {chooseFile, "example.org", "fork.example"}, {pickFile, "example.org", "fork.example"}},
		"move": {
			{poolFile, "func (p *MachinePoolScope) spare() int    { return 3 }", "//"},
			{scopeDir + "/other.go", "", "package scope\nfunc (q *MachinePoolScope) spare() int { return 3 }"},
		},
		"local names":         {{chooseFile, "picked", "chosen"}, {chooseFile, "toys", "things"}, {chooseFile, "extra", "_"}},
		"any":                 {{chooseFile, "interface{}", "any"}},
		"var for :=":          {{chooseFile, "picked :=", "var picked ="}},
		"error wording":       {{chooseFile, `Wrap(err, "no good")`, `Wrapf(err, "%d are bad", len(toys))`}},
		"constant written in": {{chooseFile, "azure.Broken", "`Broken`"}},
		"tracing":             traced(""),
		"context passed on":   append(traced(""), edit{chooseFile, "broken(toys)", "broken(ctx, toys)"}, edit{chooseFile, "broken(toys []", "broken(_ context.Context, toys []"}),
		"logging":             traced(`log = log.WithValues("n", len(toys)); log.V(4).Info("toys", "labels", labels(toys), "first", toys[0].GetName())`),
		"logging in a branch": traced(`if len(toys) == 0 { klog.Warning("none") } else { for _, t := range toys { log.Info("toy", "t", t) } }`),
		"logging in an else":  {{chooseFile, "list = append(list, t)\n\t\t}", `list = append(list, t) } else { klog.V(2).InfoS("fine") }`}},
		"an event":            {{chooseFile, "// start", `r.Recorder.Eventf(extra, "Normal", "Choosing")`}},
		"unwatched function":  {{chooseFile, "byLuck", "byAge"}},

		"other field":         {{bodyFile, `"calm"`, `"wild"`}, {bodyFile, "= 11", "= 12"}},
		"other field's input": {{bodyFile, "s.greet()", "s.greet(1)"}, {bodyFile, `"hello"`, `"hi"`}},
		"new other field":     {{bodyFile, "// more", "x, err := s.other(); if err != nil { return nil, err }; body.Properties.Other = x"}},
		"other call":          {{poolFile, `"wet"`, `"soaked"`}},
	} {
		scenarios[name] = scenario{edits: edits}
	}
	checkAll(t, scenarios)
}

func selectionChanged(function, why string, edits ...edit) scenario {
	return scenario{
		edits:  edits,
		change: func(r *release.Release) { r.Behaviour.Selection, r.Behaviour.DeleteAnnotation = "", "" },
		drift:  []string{"deleteAnnotation: " + function + " " + why, "selection: " + function + " " + why},
	}
}

func TestChangesToAWholeFunction(t *testing.T) {
	scenarios := map[string]scenario{}
	for name, edits := range map[string][]edit{
		"operator":                 {{chooseFile, "> azure.Large", ">= azure.Large"}},
		"other local":              {{chooseFile, "return picked, nil", "return toys, nil"}},
		"slice bound":              {{chooseFile, "[:2]", "[2:]"}},
		"place among iotas":        {{namesFile, "\tLarge", "\tMedium\n\tLarge"}},
		"error no longer wrapped":  {{chooseFile, `Wrap(err, "no good")`, `Errorf("no good: %v", err)`}},
		"effect in an error":       {{chooseFile, `Wrap(err, "no good")`, `Wrapf(err, "%v", shuffled(toys))`}},
		"effect in a log":          traced(`log.Info("toys", "order", labels(shuffled(toys)))`),
		"unknown method in a log":  traced(`log.Info("toys", "gone", toys[0].Discard())`),
		"closure in a log":         traced(`log.Info("toys", "n", func() int { toys = nil; return 0 }())`),
		"effect in a logger":       traced(`log.WithValues("order", shuffled(toys)).Info("toys")`),
		"effect in a log's guard":  traced(`if shuffled(toys) == nil { log.Info("none") }`),
		"exit beside a log":        traced(`if len(toys) == 1 { log.Info("one"); return nil, nil }`),
		"fatal log":                {{chooseFile, "// start", `klog.Fatal("stop")`}},
		"not a logger":             {{chooseFile, "// start", `log := r.Sink; log.Info("x")`}},
		"new helper":               {{chooseFile, "broken(toys)", "broken(shuffled(toys))"}},
		"body moved into the else": {{chooseFile, "azure.Large {", `azure.Large { klog.Info("many") } else {`}},
	} {
		scenarios[name] = selectionChanged("rollingUpdateStrategy.SelectMachinesToDelete", "changed", edits...)
	}
	checkAll(t, scenarios)
}

func TestDriftBlamesOnlyWhatChanged(t *testing.T) {
	noSurge := func(r *release.Release) { r.Behaviour.Surge = "" }
	noComparison := func(r *release.Release) { r.Behaviour.ModelComparison = "" }
	checkAll(t, map[string]scenario{
		"helper":          selectionChanged("broken", "changed", edit{chooseFile, "t.State ==", "t.State !="}),
		"constant":        selectionChanged("broken", "changed", edit{namesFile, `"Broken"`, `"broken"`}),
		"helper is gone":  selectionChanged("broken", "is missing", edit{chooseFile, "func broken", "func mended"}),
		"helper is twice": selectionChanged("broken", "is declared more than once", edit{strategyDir + "/linux.go", "", "package chooser\nfunc broken() {}"}),
		"method":          {[]edit{{poolFile, "return 3", "return 4"}}, noSurge, []string{"surge: MachinePoolScope.spare changed"}},
		"method with an effect in a log": {
			[]edit{{poolFile, "return p.spare()", `fmt.Println(p.drain()); return p.spare()`}, {poolFile, "import core", "import \"fmt\"\nimport core"}},
			noSurge, []string{"surge: MachinePoolScope.MaxSurge changed"},
		},
		"one more field": {[]edit{{setsFile, "b.Colour", "b.Colour || a.Shape != b.Shape"}}, noComparison, []string{"modelComparison: VMSS.HasModelChanges changed"}},
		"function is gone": {
			[]edit{{setsFile, "HasModelChanges", "Differs"}}, noComparison, []string{"modelComparison: VMSS.HasModelChanges is missing"},
		},
		"image logic": {
			[]edit{{pickFile, "name += edition", "name = edition"}},
			func(r *release.Release) { r.Images.Windows = release.OSImages{} },
			[]string{"windowsImage: Service.GetDefaultWindowsImage changed"},
		},
		"surge but not comparison": {
			[]edit{{bodyFile, "+= 1", "+= 2"}},
			func(r *release.Release) { r.Behaviour.Surge, r.Behaviour.TokenRefresh = "", "" },
			[]string{"surge: ScaleSetSpec.existingParameters changed", "tokenRefresh: ScaleSetSpec.existingParameters changed"},
		},
		"comparison overruled": {
			[]edit{{bodyFile, "if differs {", "differs = true\nif differs {"}},
			func(r *release.Release) {
				r.Behaviour.Surge, r.Behaviour.TokenRefresh, r.Behaviour.ModelComparison = "", "", ""
			},
			[]string{
				"modelComparison: ScaleSetSpec.existingParameters changed",
				"surge: ScaleSetSpec.existingParameters changed", "tokenRefresh: ScaleSetSpec.existingParameters changed",
			},
		},
		"earlier case": {
			[]edit{{poolFile, `case "rain":`, `case "rain", "fog":`}},
			func(r *release.Release) { r.Behaviour.ReadyWhileUpdating, r.Behaviour.ReadyWhenFailed = "", "" },
			[]string{"readyWhenFailed: MachinePoolScope.setProvisioningStateAndConditions changed", "readyWhileUpdating: MachinePoolScope.setProvisioningStateAndConditions changed"},
		},
	})
}

func TestChangesToAWatchedPart(t *testing.T) {
	scenarios := map[string]scenario{}
	for name, e := range map[string]edit{
		"field":             {bodyFile, "Zones:      places", "Zones: nil"},
		"nested field":      {bodyFile, `"basic"`, `"gold"`},
		"field's input":     {bodyFile, "s.FailureDomains", "s.FailureDomains[:1]"},
		"input reordered":   {bodyFile, "body := request", "reverse(places); body := request"},
		"input's element":   {bodyFile, "body := request", `places[0] = "1"; body := request`},
		"spec changed":      {bodyFile, "places :=", "s.FailureDomains = nil; places :="},
		"spec's method":     {bodyFile, "places :=", "s.tidy(); places :="},
		"later write":       {bodyFile, "body.Volume = 11", "body.Zones = nil"},
		"write in a loop":   {bodyFile, "// more", `for i := range 2 { body.Zones[i] = "1" }`},
		"holder replaced":   {bodyFile, "// more", "body.Properties = nil"},
		"through an alias":  {bodyFile, "// more", "p := body.Properties; p.Other = 1"},
		"handed to a call":  {bodyFile, "// more", "if err := tweak(&body); err != nil { return nil, err }"},
		"result replaced":   {bodyFile, "// more", "body = request{}"},
		"new early success": {bodyFile, "// more", "if s.Loud { return nil, nil }"},
	} {
		scenarios[name] = scenario{
			edits:  []edit{e},
			change: func(r *release.Release) { r.Behaviour.ModelComparison, r.Behaviour.Surge = "", "" },
			drift:  []string{"modelComparison: ScaleSetSpec.Parameters changed", "surge: ScaleSetSpec.Parameters changed"},
		}
	}
	checkAll(t, scenarios)
}

func TestHelperOfAKnownFunctionMustBeRecorded(t *testing.T) {
	known := record(t, toyTree(t))
	delete(known, strategyDir+".broken")
	selectionChanged("broken", "changed").check(t, known)
}

func TestMeaningsMustExistAndAgree(t *testing.T) {
	noAnnotation := func(r *release.Release) { r.Behaviour.DeleteAnnotation = "" }
	known := record(t, toyTree(t))
	known[strategyDir+".broken"][0].Means[topicDeleteAnnotation] = string(release.AnnotationIgnored)
	scenario{nil, noAnnotation, []string{"deleteAnnotation: broken does not go with this form of rollingUpdateStrategy.SelectMachinesToDelete"}}.check(t, known)

	for _, forms := range known {
		delete(forms[0].Means, topicDeleteAnnotation)
	}
	scenario{nil, noAnnotation, []string{"deleteAnnotation: deleteAnnotation has no recorded meaning"}}.check(t, known)
}

// The recorded fingerprints are only of use while the normal form stays as it is, under every Go version.
func TestNormalFormIsStable(t *testing.T) {
	known := record(t, toyTree(t))
	digest := sha256.New()
	for _, function := range []string{
		strategyDir + ".rollingUpdateStrategy.SelectMachinesToDelete", strategyDir + ".broken",
		scaleSetsDir + ".ScaleSetSpec.Parameters#model", imagesDir + ".Service.GetDefaultWindowsImage",
		scopeDir + ".MachinePoolScope.setProvisioningStateAndConditions#ready",
	} {
		digest.Write([]byte(known[function][0].Hash))
	}
	if got, want := fmt.Sprintf("%.8x", digest.Sum(nil)), "9073984f77cf48de"; got != want {
		t.Errorf("got %s, want %s: if the change is meant, record fingerprints.json anew", got, want)
	}
}
