package checks_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/capz-doctor/capz-doctor/internal/analysis"
	"github.com/capz-doctor/capz-doctor/internal/diagnosis/code"
	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/pkg/report"
	"github.com/capz-doctor/capz-doctor/test/support/testfleet"
)

// inspect also holds the report to the rules that every report must keep.
func inspect(t testing.TB, st *state.State) *report.Report {
	t.Helper()
	r := testfleet.Analyse(t, st, analysis.Request{Inspect: &analysis.Inspect{}})
	for _, fault := range malformed(r) {
		t.Error(fault)
	}
	return r
}

func malformed(r *report.Report) []string {
	var faults []string
	byID := map[string]report.Finding{}
	for _, f := range r.Findings {
		byID[f.ID] = f
	}
	for _, f := range r.Findings {
		fault := func(what string) { faults = append(faults, line(f)+": "+what) }
		if definition, ok := code.Lookup(f.Code); !ok || !strings.Contains(definition.Severity, string(f.Severity)) && !pauseExplains(f, byID) &&
			f.Code != code.InstanceBehindOperation {
			fault("its severity is not documented")
		}
		if f.Severity != report.Info && (len(f.Evidence) == 0 || f.Next == "" || f.Heals == "" || len(f.Remedy) == 0) {
			fault("lacks evidence, next, heals or a remedy")
		}
		for _, step := range f.Remedy {
			if step.Command != "" && step.Risk == "" || strings.Contains(step.Command, "''") {
				fault("has no risk, or an empty value, in " + step.Command)
			}
		}
		for at, steps := f, 0; at.CausedBy != ""; steps++ {
			if at = byID[at.CausedBy]; at.ID == "" || steps > len(byID) {
				fault("its chain of causes dangles or loops")
				break
			}
		}
	}
	return faults
}

func pauseExplains(f report.Finding, byID map[string]report.Finding) bool {
	return f.Severity == report.Info && byID[f.CausedBy].Code == code.ReconcilePaused
}

func line(f report.Finding) string {
	return fmt.Sprintf("%s %s %s/%s (%s)", f.Severity, f.Code, f.Pool, f.Instance, f.Summary)
}

func lines(findings []report.Finding) string {
	var all []string
	for _, f := range findings {
		if f.Code != code.ImageUnpinned {
			all = append(all, "\n  "+line(f))
		}
	}
	return strings.Join(all, "")
}

func alarms(r *report.Report) []report.Finding {
	return slices.DeleteFunc(slices.Clone(r.Findings), func(f report.Finding) bool { return f.Severity == report.Info })
}

// about returns the findings with a code, but for those of the capture's other pools.
func about(r *report.Report, code string) []report.Finding {
	return slices.DeleteFunc(testfleet.WithCode(r, code), func(f report.Finding) bool {
		return slices.Contains([]string{"autoscaled", "custom", "empty", "windows-workers"}, f.Pool)
	})
}

func one(t testing.TB, r *report.Report, code string) report.Finding {
	t.Helper()
	found := about(r, code)
	if len(found) != 1 {
		t.Fatalf("want one %s, got:%s", code, lines(r.Findings))
	}
	return found[0]
}

func commands(f report.Finding) string {
	var all []string
	for _, step := range f.Remedy {
		all = append(all, step.Command)
	}
	return strings.Join(all, "\n")
}

func TestCaptures(t *testing.T) {
	for name, want := range testfleet.Expectations(t) {
		t.Run(name, func(t *testing.T) {
			options := &analysis.Inspect{}
			if len(want.Flags) > 0 {
				var err error
				if options.StuckAfter, err = time.ParseDuration(want.Flags[1]); err != nil || len(want.Flags) != 2 || want.Flags[0] != "--stuck-after" {
					t.Fatalf("unknown flags %v", want.Flags)
				}
			}
			r := testfleet.Analyse(t, testfleet.Capture(t, name), analysis.Request{Inspect: options})
			if faults := malformed(r); len(faults)+len(r.Gaps) > 0 {
				t.Errorf("faults %q, gaps %v", faults, r.Gaps)
			}
			for _, w := range want.Findings {
				if !slices.ContainsFunc(testfleet.WithCode(r, w.Code), func(f report.Finding) bool { return f.Pool == w.Pool && f.Instance == w.Instance }) {
					t.Errorf("no %v in:%s", w, lines(r.Findings))
				}
			}
			for _, r := range []*report.Report{r, inspect(t, testfleet.Capture(t, name).WithoutAzure())} {
				for _, f := range alarms(r) {
					if slices.Contains(want.Quiet, f.Pool) {
						t.Errorf("a quiet pool has %s", line(f))
					}
				}
			}
		})
	}
}
