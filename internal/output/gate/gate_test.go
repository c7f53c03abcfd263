package gate

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/capz-doctor/capz-doctor/pkg/report"
)

func TestExitCode(t *testing.T) {
	var (
		warning = []report.Finding{{ID: "a", Code: "os-changes", Severity: report.Warning, Planned: true}}
		broken  = []report.Finding{{ID: "b", Code: "pool-frozen", Severity: report.Error}}
		unread  = []report.Gap{{Kind: report.GapRead}}
		both    = []report.Gap{{Kind: report.GapRead}, {Kind: report.GapVerdict}}
	)
	for name, c := range map[string]struct {
		findings []report.Finding
		gaps     []report.Gap
		policy   Policy
		want     int
	}{
		"clean":                    {nil, nil, Policy{FailOn: report.Info}, ExitOK},
		"never":                    {broken, nil, Policy{}, ExitOK},
		"below the threshold":      {warning, nil, Policy{FailOn: report.Error}, ExitOK},
		"at the threshold":         {warning, nil, Policy{FailOn: report.Warning}, ExitFindings},
		"above the threshold":      {broken, nil, Policy{FailOn: report.Info}, ExitFindings},
		"a finding before a gap":   {broken, unread, Policy{FailOn: report.Error}, ExitFindings},
		"a gap, even under never":  {nil, unread, Policy{}, ExitIncomplete},
		"an allowed gap":           {nil, unread, Policy{AllowGaps: []report.GapKind{report.GapRead}}, ExitOK},
		"a gap of the other kind":  {nil, both, Policy{AllowGaps: []report.GapKind{report.GapRead}}, ExitIncomplete},
		"outside the plan":         {broken, nil, Policy{FailOn: report.Error, PlannedOnly: true}, ExitOK},
		"inside the plan":          {warning, nil, Policy{FailOn: report.Warning, PlannedOnly: true}, ExitFindings},
		"a gap outside the plan":   {broken, unread, Policy{FailOn: report.Error, PlannedOnly: true}, ExitIncomplete},
		"waived":                   {broken, nil, Policy{FailOn: report.Error, Waivers: []Waiver{{Code: "*"}}}, ExitOK},
		"a waiver leaves the gaps": {broken, unread, Policy{FailOn: report.Error, Waivers: []Waiver{{Code: "*"}}}, ExitIncomplete},
	} {
		r := &report.Report{Findings: slices.Clone(c.findings), Gaps: c.gaps}
		Apply(r, c.policy)
		if r.Result.ExitCode != c.want || r.Result.Reason == "" || (len(r.Result.Failing) > 0) != (c.want == ExitFindings) {
			t.Errorf("%s: got %+v, want exit %d", name, r.Result, c.want)
		}
	}
}

func rolling() *report.Report {
	return &report.Report{Findings: []report.Finding{
		{ID: "1", Code: "upgrade-rolls-nodes", Severity: report.Error, Namespace: "default", Cluster: "prod", Pool: "batch-1"},
		{ID: "2", Code: "upgrade-rolls-nodes", Severity: report.Error, Namespace: "team", Cluster: "web", Pool: "batch-1"},
		{ID: "3", Code: "os-changes", Severity: report.Error, Namespace: "default", Cluster: "prod", Pool: "system"},
		{ID: "4", Code: "core-too-old", Severity: report.Error},
	}}
}

func TestWaiversSelectByGlob(t *testing.T) {
	for text, failing := range map[string]string{
		"upgrade-rolls-nodes":                 "34",
		"upgrade-*":                           "34",
		"upgrade-rolls-nodes=default/batch-*": "234",
		"upgrade-rolls-nodes=*/batch-?":       "34",
		"upgrade-rolls-nodes=*/batch":         "1234",
		"*=default/*":                         "24",
		"*=[!t]*/*":                           "24",
		"*=*/web/batch-1":                     "134",
		"*=[t]eam/*":                          "134",
		"*":                                   "",
	} {
		waiver, err := ParseIgnore(text)
		if err != nil {
			t.Fatal(err)
		}
		r := rolling()
		Apply(r, Policy{FailOn: report.Error, Waivers: []Waiver{waiver}})
		if got := strings.Join(r.Result.Failing, ""); got != failing {
			t.Errorf("--ignore %s leaves %q failing, want %q", text, got, failing)
		}
		for _, f := range r.Findings[:4] {
			if f.Waived == strings.Contains(failing, f.ID) || f.Waived != (f.WaiverReason != "") {
				t.Errorf("--ignore %s gives %+v", text, f)
			}
		}
	}
	r := rolling()
	Apply(r, Policy{FailOn: report.Error, Waivers: []Waiver{{Code: "*", Cluster: "w*"}}})
	if got := strings.Join(r.Result.Failing, ""); got != "134" {
		t.Errorf("a waiver by cluster leaves %q failing", got)
	}
}

func TestWaiverHoldsThroughItsLastDayInUTC(t *testing.T) {
	waiver := Waiver{Code: "*", Reason: "why", Expires: time.Date(2027, time.March, 1, 0, 0, 0, 0, time.UTC), Source: report.Source{File: "w.yaml", Line: 4}}
	for now, holds := range map[string]bool{
		"2027-02-28T12:00:00Z": true, "2027-03-01T23:59:59Z": true, "2027-03-02T08:59:59+09:00": true,
		"2027-03-02T00:00:00Z": false, "2027-03-01T16:00:00-08:00": false,
	} {
		today, err := time.Parse(time.RFC3339, now)
		if err != nil {
			t.Fatal(err)
		}
		r := rolling()
		Apply(r, Policy{FailOn: report.Error, Waivers: []Waiver{waiver}, Today: today})
		last := r.Findings[len(r.Findings)-1]
		said := last.Code == "waiver-expired" && strings.Contains(last.Summary, "2027-03-01") && last.Source == waiver.Source
		if (r.Result.ExitCode == ExitOK) != holds || said == holds {
			t.Errorf("at %s: exit %d, and the last finding is %+v", now, r.Result.ExitCode, last)
		}
	}
}

func TestOnlyTheUnusedWaiverIsReported(t *testing.T) {
	r := rolling()
	Apply(r, Policy{FailOn: report.Warning, Waivers: []Waiver{{Code: "*"}, {Code: "os-changes"}, {Code: "os-changes", Pool: "gone"}}})
	remarks := r.Findings[4:]
	if len(remarks) != 1 || remarks[0].Code != "waiver-unused" || !strings.Contains(remarks[0].Summary, "*/*/gone") || r.Result.ExitCode != ExitOK {
		t.Errorf("exit %d with %+v", r.Result.ExitCode, remarks)
	}
}

func TestWrongIgnore(t *testing.T) {
	for text, want := range map[string]string{
		"": "needs a code", "os-change": `did you mean "os-changes"`, "zzz-*": "explain lists them", "gap": "cannot be waived",
		"os-changes=pool": "NAMESPACE/GROUP", "os-changes=": "NAMESPACE/GROUP", "os-changes=/p": "NAMESPACE/GROUP",
		"os-changes=a/b/c/d": "NAMESPACE/GROUP", "os-changes=a/b[": "not a valid glob",
	} {
		if _, err := ParseIgnore(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("--ignore %q: got %v, want %s", text, err, want)
		}
	}
}
