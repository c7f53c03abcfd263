package files_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/capz-doctor/capz-doctor/internal/source/files"
)

const snapshotJSON = `{"apiVersion":"capz-doctor/v1","kind":"Snapshot","formatVersion":1,"state":{"origin":"live"}}`

func laughs(level string) string {
	text := "a0: &a0 {}\n"
	for i := 1; i < 30; i++ {
		text += fmt.Sprintf("a%d: &a%d "+level+"\n", i, i, strings.Repeat(fmt.Sprintf("*a%d,", i-1), 9))
	}
	return text
}

var refusals = map[string]struct {
	text string
	want []string
}{
	"empty":               {"", []string{"stdin: the input is empty"}},
	"nothing of ours":     {"apiVersion: v1\nkind: Pod\n", []string{"no Cluster API or CAPZ object"}},
	"describe":            {"$ kubectl describe amp\nName:         p\nNamespace:    default\n", []string{"stdin:2:", "kubectl describe", "-o yaml"}},
	"kubectl table":       {"NAMESPACE   NAME   REPLICAS\ndefault     p      3\n", []string{"stdin:1:", "kubectl table", "-o yaml"}},
	"kubectl names":       {"machinepool.cluster.x-k8s.io/p\n", []string{"stdin:1:", "kubectl table"}},
	"az table":            {"Name    ResourceGroup    Location\n------  ---------------  --------\n", []string{"stdin:1:", "az table", "-o json"}},
	"a failed command":    {poolYAML + "Error from server (Forbidden): machines is forbidden\n", []string{"stdin:5:", "failed here"}},
	"prose":               {"\nsome notes\n", []string{"stdin:2:", "plain text"}},
	"binary":              {"PK\x03\x04\x00\x00", []string{"stdin:1:", "not valid YAML or JSON"}},
	"variable in text":    {poolYAML + "spec:\n  location: ${AZURE_LOCATION}\n", []string{"stdin:6:", "spec.location holds ${AZURE_LOCATION}", "clusterctl generate"}},
	"variable in number":  {mpYAML + "spec:\n  replicas: ${COUNT:=2}\n", []string{"stdin:6:", "unrendered template", "spec.replicas"}},
	"variable in JSON":    {"{\"a\":\n${COUNT}}", []string{"stdin:2:", "unrendered template"}},
	"Helm value":          {mpYAML + "spec:\n  replicas: {{ .Values.count }}\n", []string{"stdin:6:", "{{ .Values.count }}", "helm template"}},
	"Helm text":           {poolYAML + "  namespace: {{ .Release.Name }}-pools\n", []string{"stdin:5:", "unrendered template"}},
	"Helm block":          {poolYAML + "{{- if .Values.x }}\nspec: {}\n{{- end }}\n", []string{"stdin:5:", "unrendered template"}},
	"wrong type":          {mpYAML + "spec:\n\n  replicas: many\n", []string{"stdin:7:", `"many" in spec.replicas`, "whole number"}},
	"octal or decimal":    {mpYAML + "spec: {replicas: 010}\n", []string{"stdin:5:", `"010" in spec.replicas`}},
	"wrong shape":         {mpYAML + "spec: [1]\n", []string{"stdin:5:", "a list in spec, where a mapping belongs"}},
	"misspelled kind":     {strings.Replace(mpYAML, "MachinePool", "Machinepool", 1), []string{"stdin:1:", "write MachinePool"}},
	"no name":             {"---\napiVersion: v1\nkind: Node\n", []string{"stdin:2:", "no metadata.name"}},
	"a key twice":         {mpYAML + "spec:\n  replicas: 1\n  replicas: 2\n", []string{"stdin:7:", "spec.replicas twice"}},
	"no separator":        {"apiVersion: v1\nkind: Secret\n" + poolYAML, []string{"stdin:4:", "`---`"}},
	"two manifests":       {mpYAML + "spec: {replicas: 1}\n---\n" + mpYAML + "spec: {replicas: 2}\n", []string{"stdin:7:", "stdin:1", "spec.replicas"}},
	"bad YAML":            {poolYAML + "---\n" + poolYAML + "spec: a: b\n", []string{"stdin:10:", "not valid YAML"}},
	"bad JSON":            {"{\n\"a\": 1\n\"b\": 2}", []string{"stdin:3:", "not valid JSON"}},
	"cut JSON":            {"[\n" + poolJSON + ",\n" + poolJSON[:40], []string{"stdin:3:", "truncated"}},
	"cut gzip":            {gzipped(poolYAML)[:30], []string{"stdin:", "gzip data is cut short"}},
	"deep JSON":           {`{"a":` + strings.Repeat("[", 200) + strings.Repeat("]", 200) + "}", []string{"stdin:1:", "200 levels"}},
	"very deep JSON":      {strings.Repeat(`{"a":`, 20000), []string{"stdin:1:", "200 levels"}},
	"deep arrays":         {strings.Repeat("[", 20000), []string{"stdin:1:", "200 levels"}},
	"deep YAML":           {strings.Repeat("- ", 201) + "a\n", []string{"stdin:1:", "200 levels"}},
	"very deep YAML":      {"a: " + strings.Repeat("[", 20000), []string{"stdin:1:", "200 levels"}},
	"too many values":     {"a: [" + strings.Repeat("a,", 1<<20) + "]", []string{"stdin:1:", "too many values"}},
	"alias of itself":     {"a: &a [*a]\n", []string{"200 levels"}},
	"merge of itself":     {"a: &a {<<: *a}\n", []string{"200 levels"}},
	"alias explosion":     {laughs("[%s]"), []string{"aliases expand"}},
	"merge explosion":     {laughs("{<<: [%s]}"), []string{"aliases expand"}},
	"cut snapshot":        {snapshotJSON[:len(snapshotJSON)-5], []string{"snapshot is cut short", "capz-doctor snapshot"}},
	"unclosed snapshot":   {snapshotJSON[:len(snapshotJSON)-1], []string{"snapshot is cut short"}},
	"newer format":        {strings.Replace(snapshotJSON, ":1,", ":9,", 1), []string{"newer format", "upgrade capz-doctor"}},
	"newer API version":   {strings.Replace(snapshotJSON, "/v1", "/v2", 1), []string{"newer format", "capz-doctor/v2"}},
	"two snapshots":       {snapshotJSON + "\n" + snapshotJSON, []string{"stdin:2:", "second snapshot"}},
	"snapshot and object": {poolJSON + "\n" + snapshotJSON, []string{"stdin:2:", "cannot be mixed", "stdin:1"}},
}

func TestRefusals(t *testing.T) {
	for name, c := range refusals {
		t.Run(name, func(t *testing.T) {
			_, err := loadText(t, c.text)
			wantRefusal(t, err, c.want...)
		})
	}
}

func TestTwoHundredLevelsAreRead(t *testing.T) {
	nest := strings.Repeat("[", 199) + "1" + strings.Repeat("]", 199)
	for _, text := range []string{poolYAML + "---\nx: " + nest, `{"x":` + nest + "}" + poolJSON} {
		if len(mustLoadText(t, text).Kubernetes.AzureMachinePools) != 1 {
			t.Error("the pool was lost")
		}
	}
}

func TestADumpCutAnywhereIsRefused(t *testing.T) {
	dump := captured("management.yaml")
	end := strings.LastIndex(dump, "kind: List") + len("kind: List")
	first := strings.Index(dump, "items:") + len("items:")
	for cut := end - 1; cut >= first; cut-- {
		if cut > first+60 && cut < end-30 && cut%397 != 0 {
			continue
		}
		_, err := loadText(t, dump[:cut])
		if err == nil || !strings.Contains(err.Error(), "truncated") {
			t.Errorf("cut after %q: %v", dump[max(cut-30, 0):cut], err)
		}
	}
}

func TestSizeLimit(t *testing.T) {
	text := poolYAML + strings.Repeat("# padding\n", 1000)
	for name, input := range map[string]string{"plain": text, "gzip": gzipped(text)} {
		path := write(t, t.TempDir(), name, input)
		for _, paths := range [][]string{{path}, {"-"}} {
			load := func(limit int) error {
				_, err := files.Load(t.Context(), paths, files.Options{Stdin: strings.NewReader(input), MaxSize: int64(limit)})
				return err
			}
			wantRefusal(t, load(len(text)-1), "larger than", "--max-input-size")
			if err := load(len(text)); err != nil {
				t.Errorf("%s at the limit: %v", name, err)
			}
		}
	}
}

func TestOneHugeDocumentIsRefused(t *testing.T) {
	filler := strings.Repeat("x", 17<<20)
	for _, text := range []string{`{"a":"` + filler + `"}`, "a: " + filler} {
		_, err := loadText(t, text)
		wantRefusal(t, err, "stdin:1:", "larger than 16 MiB", "--max-input-size")
	}
}

func FuzzLoad(f *testing.F) {
	for _, c := range refusals {
		if len(c.text) < 1000 {
			f.Add(c.text)
		}
	}
	f.Add(snapshotJSON)
	f.Add(gzipped(poolJSON))
	f.Add("apiVersion: cluster.x-k8s.io/v1beta1\nitems:\n- &a {metadata: {name: a}}\n- {<<: *a}\nkind: MachineList\nmetadata: {continue: x}\n")
	f.Add(`{"value":[{"id":"` + setID + `/virtualMachines/0","zones":[1],"powerState":"VM running"}],"nextLink":"x"}`)
	f.Fuzz(func(t *testing.T, text string) {
		st, err := files.Load(t.Context(), []string{"-"}, files.Options{Stdin: strings.NewReader(text), Fragments: true, MaxSize: 1 << 20})
		if (st == nil) == (err == nil) {
			t.Fatalf("got %v and %v", st, err)
		}
		if err != nil && (!strings.HasPrefix(err.Error(), "stdin") || strings.ContainsAny(err.Error(), "\n\r\x1b")) {
			t.Fatalf("the error is not one line that names the file: %q", err)
		}
	})
}
