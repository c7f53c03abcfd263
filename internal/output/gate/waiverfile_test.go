package gate

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/capz-doctor/capz-doctor/pkg/report"
)

const head = "apiVersion: capz-doctor/v1\nkind: Waivers\nwaivers:\n"

func TestVersion1FileStillReads(t *testing.T) {
	file, err := os.Open("testdata/waivers-v1.yaml")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	got, err := ReadWaivers("w.yaml", file)
	want := []Waiver{
		{
			Code: "upgrade-rolls-nodes", Namespace: "default", Cluster: "*", Pool: "batch-*", Reason: "planned roll",
			Expires: time.Date(2027, time.March, 1, 0, 0, 0, 0, time.UTC), Source: report.Source{File: "w.yaml", Line: 5},
		},
		{Code: "os-changes", Reason: "tested on the new OS", Source: report.Source{File: "w.yaml", Line: 6}},
	}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
}

func TestOtherSpellingsOfAWaiverFile(t *testing.T) {
	const one = "- {code: os-changes, reason: r}\n"
	for text, want := range map[string]int{
		head: 0, "---\n" + head + one + "---\n---\n" + head + one: 2,
		head + "- &a {code: os-changes, reason: r}\n- {<<: *a, pool: p}\n":                                                        2,
		`{"apiVersion":"capz-doctor/v1","kind":"Waivers","waivers":[{"code":"*","reason":"r","expires":"2027-03-01T00:00:00Z"}]}`: 1,
	} {
		if got, err := ReadWaivers("w.yaml", strings.NewReader(text)); err != nil || len(got) != want {
			t.Errorf("%d waivers (%v), want %d, from:\n%s", len(got), err, want, text)
		}
	}
}

func TestWrongWaiverFile(t *testing.T) {
	for text, want := range map[string]string{
		"":      "w.yaml is empty",
		"a: [b": "w.yaml: ",
		"- a":   "w.yaml:1: expected a mapping",
		"apiVersion: capz-doctor/v2\nkind: Waivers":                    "w.yaml:1: this build reads apiVersion: capz-doctor/v1",
		"apiVersion: capz-doctor/v1\nkind: Waivers\nwaiver: []":        `w.yaml:3: unknown key "waiver"; did you mean "waivers"`,
		head + "- {code: os-changes}":                                  "w.yaml:4: the waiver for os-changes needs a reason",
		head + "- {code: os-changes, reason: ' '}":                     "needs a reason",
		head + "- {reason: r}":                                         "needs a code",
		head + "-":                                                     "needs a code",
		head + "- {code: os-changex, reason: r}":                       `w.yaml:4: no finding has the code "os-changex"; did you mean "os-changes"`,
		head + "- code: os-changes\n  reason: r\n  expire: 2027-03-01": `w.yaml:6: unknown key "expire"; did you mean "expires"`,
		head + "- {code: os-changes, reason: r, expires: 2027-02-30}":  "write a date",
		head + "- {code: os-changes, reason: r, pool: a, pool: b}":     "each of its keys once",
		head + "- {code: os-changes, reason: r, pool: [a]}":            "w.yaml:4: ",
		head + "- {code: os-changes, reason: r, pool: 'a['}":           "not a valid glob",
		head + "- {code: os-changes, reason: r, pool: }":               "w.yaml:4: pool is blank",
		head + "- {code: os-changes, reason: r, namespace: ' '}":       "namespace is blank",
		head + "- {code: os-changes, reason: r, maxNodes: ~}":          "maxNodes is blank",
		head + "- {code: os-changes, reason: r, maxNodes: -1}":         "w.yaml:4: ",
		head + "- {code: os-changes, reason: r, pool: '${POOL}'}":      "not a valid glob",
		head + "- {code: os-changes, reason: r, pool: a, group: b}":    "not both",
		head + "- {code: gap, reason: r}":                              "a gap cannot be waived",
	} {
		if _, err := ReadWaivers("w.yaml", strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s, from:\n%s", err, want, text)
		}
	}
}
