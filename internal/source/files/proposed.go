package files

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/internal/state/decode"
)

// content is what one file was found to hold.
type content struct {
	// ours counts the documents that the report accounts for, and manifests those of them that no API server returned.
	documents, ours, manifests int
}

// addProposed looks at a proposed document before it is parsed, so that none is passed over in silence.
func (l *loader) addProposed(doc []byte, src state.Source) error {
	omitted, err := decode.CheckProposed(doc, src)
	if filepath.Base(src.File) == "Chart.yaml" {
		omitted = &state.Omission{Object: state.Object{Kind: "Helm chart", Source: src}, Reason: state.OmittedUnrendered}
		omitted.Metadata.Name = filepath.Dir(src.File)
	}
	if omitted != nil {
		l.state.Omitted = append(l.state.Omitted, *omitted)
		l.contents[src.File].ours++
	}
	return err
}

// checkPaths refuses a path that holds nothing, and notes one that holds nothing of ours.
func (l *loader) checkPaths(inputs []input, paths []string) error {
	totals := map[string]content{}
	for _, in := range inputs {
		for _, path := range in.paths {
			total, file := totals[path], l.contents[in.name]
			totals[path] = content{documents: total.documents + file.documents, ours: total.ours + file.ours}
		}
	}
	for _, path := range paths {
		src := state.Source{File: displayName(path)}
		switch total := totals[path]; {
		case total.ours > 0:
		case total.documents == 0 && (!l.opts.AllowUnrelated || !holdsFiles(path)):
			return refuse(src, "this path holds no YAML or JSON document", "pass the manifests that you would apply")
		default:
			l.state.Omitted = append(l.state.Omitted, state.Omission{Object: state.Object{Source: src}, Reason: state.OmittedUnrelated})
		}
	}
	return nil
}

func holdsFiles(folder string) bool {
	entries, err := os.ReadDir(folder)
	return err == nil && len(entries) > 0
}

// kustomization is kustomize's own file, as far as it only lists others.
type kustomization struct {
	APIVersion string         `json:"apiVersion"`
	Kind       string         `json:"kind"`
	Metadata   jsontext.Value `json:"metadata"`
	Resources  []string       `json:"resources"`

	source     state.Source
	transforms bool
}

func isKustomization(file, apiVersion string) bool {
	return state.GroupOf(apiVersion) == "kustomize.config.k8s.io" ||
		apiVersion == "" && slices.Contains([]string{"kustomization.yaml", "kustomization.yml", "Kustomization"}, filepath.Base(file))
}

func (l *loader) addKustomization(doc []byte, src state.Source) {
	k := kustomization{source: src}
	k.transforms = json.Unmarshal(doc, &k, json.RejectUnknownMembers(true)) != nil
	l.kustomizations = append(l.kustomizations, k)
}

// checkKustomizations refuses manifests that kustomize would not print just as they are.
func (l *loader) checkKustomizations() error {
	read, listed := map[string]bool{}, map[string]bool{}
	for name := range l.contents {
		read[filepath.Clean(name)] = true
	}
	for _, k := range l.kustomizations {
		read[filepath.Dir(k.source.File)] = true
		for _, resource := range k.Resources {
			listed[k.resolve(resource)] = true
		}
	}
	for _, k := range l.kustomizations {
		differs := k.transforms || slices.ContainsFunc(k.Resources, func(resource string) bool { return !read[k.resolve(resource)] })
		// In observed state, a kustomization matters only beside manifests of ours.
		matters := l.opts.Fragments
		for name, file := range l.contents {
			if file.manifests > 0 && k.covers(name) {
				matters, differs = true, differs || !listed[filepath.Clean(name)]
			}
		}
		if differs && matters {
			return refuse(k.source, "this kustomization was not built, and its output differs from the files beside it",
				"pass the output of `kubectl kustomize "+filepath.Dir(k.source.File)+"`")
		}
	}
	return nil
}

func (k kustomization) resolve(resource string) string {
	return filepath.Join(filepath.Dir(k.source.File), filepath.FromSlash(resource))
}

func (k kustomization) covers(file string) bool {
	folder := filepath.Dir(k.source.File)
	return folder == "." || strings.HasPrefix(filepath.Clean(file), folder+string(filepath.Separator))
}
