package contract

import (
	"encoding/xml"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/capz-doctor/capz-doctor/internal/output/render"
)

func line(text string) []string {
	return strings.Fields(strings.NewReplacer("@", capture("")+"/", "EXAMPLES", root+"/examples").Replace(text))
}

const (
	stuck   = " -f @operation-stuck-v1.17.2 --now 2026-12-25T12:27:43Z"
	healthy = " -f @healthy-v1.17.2 --now 2026-12-25T12:07:28Z"
	upgrade = " -f @upgrade-before --to v1.18.0"
	// kubernetesOnly has no Azure data.
	kubernetesOnly = " -f @healthy-v1.17.2/management.yaml --now 2026-12-25T12:07:28Z"
)

func TestExitCodeIsTheSameInEveryFormat(t *testing.T) {
	for command, want := range map[string]int{
		"preflight" + healthy:                        0,
		"inspect" + stuck:                            0,
		"preflight" + stuck:                          2,
		"plan-upgrade --fail-on error" + upgrade:     2,
		"preflight --require-azure" + kubernetesOnly: 3,
		"plan-upgrade --to v1.99.0" + healthy:        3,
	} {
		t.Run(command, func(t *testing.T) {
			t.Parallel()
			for _, format := range render.Formats() {
				o := run(t, line(command+" -o "+format)...)
				if o.code != want {
					t.Errorf("%s: exit %d, want %d\n%s", format, o.code, want, o.stderr)
				}
				if strings.Contains(o.stdout, "\x1b") {
					t.Errorf("%s: colour, though standard output is no terminal", format)
				}
				switch format {
				case render.JSON:
					if got := o.report(t).Result.ExitCode; got != want {
						t.Errorf("result.exitCode is %d", got)
					}
				case render.JUnit:
					var suites struct {
						Failures int `xml:"failures,attr"`
						Errors   int `xml:"errors,attr"`
					}
					if err := xml.Unmarshal([]byte(o.stdout), &suites); err != nil || (suites.Failures > 0) != (want == 2) || (suites.Errors > 0) != (want == 3) {
						t.Errorf("JUnit counts %+v for exit %d (%v)", suites, want, err)
					}
				}
			}
		})
	}
}

func TestPreflightEndsWithItsReason(t *testing.T) {
	for _, c := range []struct {
		flags string
		code  int
		last  string
	}{
		{healthy, 0, `^PASS: no finding at or above error`},
		{kubernetesOnly, 0, `^PASS: .*Azure not read`},
		{stuck, 2, `^FAIL \(exit 2\): .*operation-stuck`},
		{stuck + " --fail-on never", 0, `^PASS: --fail-on is never`},
		{stuck + " --allow-incomplete", 2, `operation-stuck`},
		{stuck + " --to v1.17.2 --fail-scope plan", 0, `^PASS: .*4 outside --fail-scope plan`},
		{upgrade + " --fail-scope plan", 2, `upgrade-rolls-nodes`},
		{" --demo --with EXAMPLES/manifests --fail-scope plan", 2, `1 finding at or above error: change-rolls-nodes$`},
		{upgrade + " --ignore upgrade-rolls-nodes", 2, `1 finding at or above error: os-changes$`},
		{upgrade + " --waivers EXAMPLES/waivers.yaml --ignore *=default/pool-windows", 0, `^PASS: .*5 waived`},
		{upgrade + " --waivers EXAMPLES/waivers.yaml --ignore *=default/pool-windows --now 2027-03-02T00:00:00Z", 2, `2 findings .*upgrade-rolls-nodes`},
		{kubernetesOnly + " --require-azure", 3, `^FAIL \(exit 3\): .*gap`},
		{kubernetesOnly + " --require-azure --ignore *", 3, `gap`},
		{kubernetesOnly + " --require-azure --allow-incomplete=verdicts", 3, `gap`},
		{kubernetesOnly + " --require-azure --allow-incomplete=reads", 0, `^PASS: .*gaps? allowed`},
		{healthy + " --to v1.99.0 --ignore release-unknown --fail-scope plan", 3, `gap`},
		{healthy + " --to v1.99.0 --allow-incomplete=reads", 3, `gap`},
		{healthy + " --to v1.99.0 --allow-incomplete", 0, `^PASS: .*gaps? allowed`},
	} {
		t.Run(c.flags, func(t *testing.T) {
			t.Parallel()
			folder := t.TempDir()
			args := line("preflight -o json" + c.flags)
			texts := []string{render.Table, render.Wide, render.Markdown, render.GitHub}
			for _, format := range texts {
				args = append(args, "--report", format+"="+filepath.Join(folder, format))
			}
			o := run(t, args...)
			if last := lastLine(o.stderr); o.code != c.code || !regexp.MustCompile(c.last).MatchString(last) {
				t.Fatalf("exit %d with %q; want %d with %s", o.code, last, c.code, c.last)
			}
			for _, format := range texts {
				if got := lastLine(read(t, folder, format)); got != lastLine(o.stderr) {
					t.Errorf("%s ends with %q", format, got)
				}
			}
		})
	}
}

// everyFormat runs a command once, and returns each format's text with its white space folded.
func everyFormat(t *testing.T, command string) map[string]string {
	t.Helper()
	folder, args := t.TempDir(), line(command)
	for _, format := range render.Formats() {
		args = append(args, "--report", format+"="+filepath.Join(folder, format))
	}
	if o := run(t, args...); o.code == 1 {
		t.Fatal(o.stderr)
	}
	texts := map[string]string{}
	for _, format := range render.Formats() {
		texts[format] = strings.Join(strings.Fields(read(t, folder, format)), " ")
	}
	// Metrics are counts: their labels never hold a message.
	delete(texts, render.Prometheus)
	return texts
}

func TestAssumedReleaseIsInEveryFormat(t *testing.T) {
	for _, command := range []string{"plan-upgrade --to v1.99.0", "inspect --from v1.99.0"} {
		for format, text := range everyFormat(t, command+" --assume-release v1.25.0"+healthy) {
			if !regexp.MustCompile(`ASSUMED: [^"]{0,80}v1\.25\.0`).MatchString(text) {
				t.Errorf("%s as %s does not name the assumed release", command, format)
			}
		}
	}
}

func TestFindingsOnManifestsCarryFileAndLine(t *testing.T) {
	const file = root + "/examples/manifests/pool-pinned.yaml"
	spelling := map[string]string{
		render.JSON: `"file": "%s", "line": 2`, render.YAML: `file: "%s" line: 2`,
		render.JUnit: `file="%s" line="2"`, render.GitHub: `::error file=%s,line=2,title=change-rolls-nodes::`,
		render.Table: `%s:2`, render.Wide: `%s:2`, render.Markdown: `%s:2`,
	}
	for _, source := range []string{"-f @upgrade-before", "--demo"} {
		for format, text := range everyFormat(t, "plan-upgrade --with EXAMPLES/manifests "+source) {
			if want := fmt.Sprintf(spelling[format], file); !strings.Contains(text, want) {
				t.Errorf("%s as %s lacks %s", source, format, want)
			}
		}
	}
}

func TestWaivedFindingStaysVisibleInEveryFormat(t *testing.T) {
	for code, flags := range map[string]string{
		"upgrade-rolls-nodes": upgrade, "image-unpinned": healthy, "operation-stuck": stuck, "instance-behind-operation": stuck,
	} {
		file := write(t, filepath.Join(t.TempDir(), "w.yaml"), "apiVersion: capz-doctor/v1\nkind: Waivers\nwaivers: [{code: "+code+", reason: agreed with the owner}]")
		for format, text := range everyFormat(t, "preflight --waivers "+file+flags) {
			if !strings.Contains(text, code) || !strings.Contains(text, "agreed with the owner") || strings.Contains(text, "waiver-unused") {
				t.Errorf("%s does not show the waived %s with its reason", format, code)
			}
		}
	}
}

func TestReportFlagWritesWhatOutputPrints(t *testing.T) {
	for _, format := range render.Formats() {
		path := filepath.Join(t.TempDir(), "new", "a=b")
		run(t, append(line("preflight"+upgrade), "--report", format+"="+path)...) // a longer report, to be replaced
		o := run(t, append(line("preflight -o "+format+stuck), "--report", format+"="+path)...)
		if o.code != 2 || read(t, path) != o.stdout {
			t.Errorf("%s: exit %d, and the file should equal standard output", format, o.code)
		}
	}
}

func TestJobSummaryIsAppendedForTheGitHubFormatOnly(t *testing.T) {
	markdown := run(t, line("preflight -o markdown"+stuck)...).stdout
	for flags, added := range map[string]string{"-o table": "", "-o github": markdown, "-o github --report github=" + os.DevNull: markdown} {
		summary := write(t, filepath.Join(t.TempDir(), "summary"), "earlier\n")
		runWith(t, map[string]string{"GITHUB_STEP_SUMMARY": summary}, line("preflight "+flags+stuck)...)
		if got := read(t, summary); got != "earlier\n"+added {
			t.Errorf("%s left the summary:\n%s", flags, got)
		}
	}
}

func TestWrongGateFlagsCannotRun(t *testing.T) {
	for flag, want := range map[string]string{
		"--output=xml": "not one of", "--report=json": "FORMAT=PATH", "--report=pdf=x": "not one of",
		"--report=json=" + root + "/go.mod/x": "--report", "--fail-on=fatal": "not one of", "--fail-scope=pool": "not one of",
		"--allow-incomplete=all": "not one of", "--to=": "is empty", "--waivers=absent.yaml": "absent.yaml",
		"--ignore=operation-stuk": `did you mean "operation-stuck"`, "--ignore=gap": "cannot be waived",
	} {
		if o := run(t, line("preflight "+flag+healthy)...); o.code != 1 || !strings.Contains(o.stderr, want) {
			t.Errorf("%s: exit %d, %s", flag, o.code, o.stderr)
		}
	}
}

func TestCompletion(t *testing.T) {
	for command, want := range map[string]string{
		"plan-upgrade --to": "v1.18.0", "preflight --to": "v1.18.0", "snapshot --to": "v1.18.0", "inspect --from": "v1.17.2",
		"preflight --assume-release": "v1.26.0", "image --capz": "v1.18.0",
		"explain": "operation-stuck", "preflight --ignore": "upgrade-rolls-nodes",
		"inspect -o": "junit", "verify --output": "github", "preflight --report": "markdown=", "releases -o": "yaml",
		"preflight --fail-on": "warning", "preflight --fail-scope": "plan",
	} {
		if o := run(t, append(line("__complete "+command), "")...); !slices.Contains(strings.Fields(o.stdout), want) {
			t.Errorf("%s does not offer %s:\n%s", command, want, o.stdout)
		}
	}
	for _, shell := range []string{"bash", "zsh", "fish", "powershell"} {
		if o := run(t, "completion", shell); o.code != 0 || !strings.Contains(o.stdout, "__complete") {
			t.Errorf("completion %s: exit %d", shell, o.code)
		}
	}
}
