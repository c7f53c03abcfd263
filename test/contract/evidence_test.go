package contract

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/yaml"

	"github.com/capz-doctor/capz-doctor/pkg/report"
	"github.com/capz-doctor/capz-doctor/test/support/testfleet"
)

var drops = flag.Int("drops", 8, "how many objects, and how many fields, to drop from each capture")

// dump is a capture's documents, by file.
type dump map[string][]any

func loadDump(t *testing.T, folder string) dump {
	paths, _ := filepath.Glob(filepath.Join(folder, "*.*"))
	loaded := dump{}
	for _, path := range paths {
		for text := range strings.SplitSeq(read(t, path), "\n---\n") {
			var document any
			if err := yaml.Unmarshal([]byte(text), &document); err != nil {
				t.Fatal(err)
			}
			items := []any{document}
			if object, ok := document.(map[string]any); ok {
				for _, key := range []string{"items", "value"} {
					if list, ok := object[key].([]any); ok {
						items = list
					}
				}
			} else if list, ok := document.([]any); ok {
				items = list
			}
			loaded[filepath.Base(path)] = append(loaded[filepath.Base(path)], items...)
		}
	}
	return loaded
}

// save writes the documents that keep accepts.
func (d dump) save(t *testing.T, folder string, keep func(file string, at int) bool) {
	for file, documents := range d {
		var kept []any
		for at, document := range documents {
			if keep(file, at) {
				kept = append(kept, document)
			}
		}
		path := filepath.Join(folder, file+".json")
		if _ = os.Remove(path); len(kept) > 0 {
			encoded, _ := json.Marshal(kept)
			write(t, path, string(encoded))
		}
	}
}

func (d dump) kindAt(file string, at int) any { return d[file][at].(map[string]any)["kind"] }

// dropField removes a field at a random depth. It returns its path, and how to put it back.
func dropField(random *rand.Rand, document any) (path string, restore func()) {
	for {
		object := document.(map[string]any)
		key := slices.Sorted(maps.Keys(object))[random.IntN(len(object))]
		path, document = path+"."+key, object[key]
		if list, ok := document.([]any); ok && len(list) > 0 {
			document = list[random.IntN(len(list))]
		}
		if inner, ok := document.(map[string]any); !ok || len(inner) == 0 || random.IntN(4) == 0 {
			value := object[key]
			delete(object, key)
			return path, func() { object[key] = value }
		}
	}
}

var destructive = regexp.MustCompile(`^.*( delete | delete-instances | reimage |finalizers).*$`)

// destroyed returns the targets of a report's destructive steps.
func destroyed(r report.Report) map[string]bool {
	targets := map[string]bool{}
	for _, f := range r.Findings {
		for _, step := range f.Remedy {
			if destructive.MatchString(step.Command) {
				targets[f.Pool+f.Group+"/"+f.Instance] = true
			}
		}
	}
	return targets
}

func rolls(r report.Report) bool {
	return slices.ContainsFunc(r.Groups(), func(g report.Group) bool {
		return g.Plan != nil && (g.Plan.Verdict == report.Roll || g.Plan.Verdict == report.EndlessRoll)
	})
}

func TestLessEvidenceNeverMakesItBolder(t *testing.T) {
	runs := map[string][]string{}
	for name, e := range testfleet.Expectations(t) {
		runs[name] = append([]string{"--now", e.Now.Format(time.RFC3339)}, e.Flags...)
		if e.Target != "" {
			runs[name] = append(runs[name], "--to", e.Target)
		}
	}
	for name, e := range testfleet.GroupExpectations(t) {
		runs[filepath.Join("groups", name)] = []string{"--now", e.Now.Format(time.RFC3339), "--kubernetes-version", "v1.34.3"}
	}
	for name, args := range runs {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d, folder, random := loadDump(t, capture(name)), t.TempDir(), rand.New(rand.NewPCG(1, uint64(len(name))))
			preflight := func(keep func(string, int) bool) outcome {
				d.save(t, folder, keep)
				return run(t, append([]string{"preflight", "-f", folder, "--fail-on", "warning", "-o", "json"}, args...)...)
			}
			everything := func(string, int) bool { return true }
			whole := preflight(everything).report(t)
			without := func(what string, keep func(string, int) bool) {
				got := preflight(keep)
				if got.code == 1 {
					return
				}
				for target := range destroyed(got.report(t)) {
					if !destroyed(whole)[target] {
						t.Errorf("without %s, a remedy destroys %s", what, target)
					}
				}
				if rolls(whole) && whole.Result.ExitCode != 0 && got.code == 0 {
					t.Errorf("without %s, a roll passes", what)
				}
			}
			type place struct {
				file string
				at   int
			}
			var places []place
			kinds := map[any]bool{}
			for _, dropped := range slices.Sorted(maps.Keys(d)) {
				without(dropped, func(file string, _ int) bool { return file != dropped })
				for at := range d[dropped] {
					places, kinds[d.kindAt(dropped, at)] = append(places, place{dropped, at}), true
				}
			}
			for kind := range kinds {
				without(fmt.Sprint("kind ", kind), func(file string, at int) bool { return d.kindAt(file, at) != kind })
			}
			for range *drops {
				object := places[random.IntN(len(places))]
				without(fmt.Sprint(object, d.kindAt(object.file, object.at)), func(file string, at int) bool { return place{file, at} != object })
				path, restore := dropField(random, d[object.file][object.at])
				without(fmt.Sprint(path, " of ", object), everything)
				restore()
			}
		})
	}
}
