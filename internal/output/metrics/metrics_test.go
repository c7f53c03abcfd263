package metrics

import (
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/capz-doctor/capz-doctor/pkg/report"
)

func samples(text string) []string {
	return slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool { return !strings.HasPrefix(line, "capz_doctor_") })
}

func written(t *testing.T, r *report.Report) []string {
	var text strings.Builder
	if err := Write(&text, r); err != nil {
		t.Fatal(err)
	}
	return samples(text.String())
}

func TestGaugesOfAReport(t *testing.T) {
	failed := report.Finding{
		Code: "instance-failed", Severity: report.Error, Namespace: "ns", Cluster: "c", Pool: "p", Instance: "1", Summary: "a message",
		AzureError: &report.AzureError{Class: "capacity", Message: "a message"},
	}
	second := failed
	second.Instance = "2"
	r := &report.Report{
		ObservedAt:    time.Unix(1000, 0),
		Pools:         []report.Pool{{Namespace: "ns", Cluster: "c", Name: "p", Desired: new(3), Usable: new(1)}},
		MachineGroups: []report.MachineGroup{{Namespace: "ns", Cluster: "c", Name: "a\"}\n\xff", Kind: "MachineDeployment", Desired: new(2)}},
		Findings:      []report.Finding{failed, second, {Code: "group-short", Severity: report.Warning, Group: "md", Waived: true}},
	}
	want := []string{
		`capz_doctor_findings{class="",cluster="",code="group-short",group="md",namespace="",severity="warning",waived="true"} 1`,
		`capz_doctor_findings{class="capacity",cluster="c",code="instance-failed",group="p",namespace="ns",severity="error",waived="false"} 2`,
		`capz_doctor_gaps 0`,
		`capz_doctor_last_success_timestamp_seconds 1000`,
		`capz_doctor_nodes_desired{cluster="c",group="a____",kind="MachineDeployment",namespace="ns"} 2`,
		`capz_doctor_nodes_desired{cluster="c",group="p",kind="AzureMachinePool",namespace="ns"} 3`,
		`capz_doctor_nodes_usable{cluster="c",group="p",kind="AzureMachinePool",namespace="ns"} 1`,
	}
	if diff := cmp.Diff(want, written(t, r)); diff != "" {
		t.Error(diff)
	}
}

func TestAFailedReadIsNoSuccess(t *testing.T) {
	r := &report.Report{ObservedAt: time.Unix(1000, 0), Gaps: []report.Gap{{Kind: report.GapRead}}}
	if diff := cmp.Diff([]string{"capz_doctor_gaps 1", "capz_doctor_last_success_timestamp_seconds 0"}, written(t, r)); diff != "" {
		t.Error(diff)
	}
}

func TestExporterServesOnlyTheLastRead(t *testing.T) {
	var exporter Exporter
	handler := exporter.Handler()
	expect := func(want ...string) {
		t.Helper()
		answer := httptest.NewRecorder()
		handler.ServeHTTP(answer, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/metrics", nil))
		if diff := cmp.Diff(want, samples(answer.Body.String())); diff != "" {
			t.Error(diff)
		}
	}
	expect("capz_doctor_last_success_timestamp_seconds 0")
	exporter.Set(Fleet{Findings: []report.Finding{{Code: "group-short"}}, Gaps: 2})
	exporter.Set(Fleet{LastSuccess: time.Unix(7, 0)})
	expect("capz_doctor_gaps 0", "capz_doctor_last_success_timestamp_seconds 7")
}

func TestAlertRulesNameOnlyGaugesThatExist(t *testing.T) {
	rules, err := os.ReadFile("../../../deploy/alerts.yaml")
	if err != nil {
		t.Fatal(err)
	}
	served := strings.Join(written(t, &report.Report{Findings: []report.Finding{{}}}), "\n")
	names := regexp.MustCompile(`capz_doctor_\w+`).FindAllString(string(rules), -1)
	if len(names) == 0 || slices.ContainsFunc(names, func(name string) bool { return !regexp.MustCompile(name + "[ {]").MatchString(served) }) {
		t.Errorf("the rules name %q, and the gauges are\n%s", names, served)
	}
}
