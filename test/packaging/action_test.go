//go:build unix

package packaging

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/capz-doctor/capz-doctor/pkg/report"
)

type inputs = map[string]string

type step struct {
	ID, Run, Uses string
	Env, With     map[string]any
}

type action struct {
	Inputs  map[string]struct{ Default string }
	Outputs map[string]struct{ Value string }
	Runs    struct{ Steps []step }
}

type actionRun struct {
	code         int
	log, summary string
	outputs      map[string]string
}

var (
	inputExpression  = regexp.MustCompile(`^\$\{\{ inputs\.([a-z-]+) \}\}$`)
	outputExpression = regexp.MustCompile(`^\$\{\{ steps\.([a-z]+)\.outputs\.([a-z-]+) \}\}$`)
)

// runAction does what a runner does with the last step of action.yml.
func runAction(t *testing.T, workspace string, given inputs) actionRun {
	t.Helper()
	var a action
	readYAML(t, "action.yml", &a)
	read(t, root, "action", "preflight.sh") // so that go test sees it change
	for name := range given {
		if _, declared := a.Inputs[name]; !declared {
			t.Fatalf("the action has no input %s", name)
		}
	}
	temp, s := filepath.Join(t.TempDir(), "runner temp"), a.Runs.Steps[len(a.Runs.Steps)-1]
	write(t, temp+"/summary", "")
	env := []string{"GITHUB_ACTION_PATH=" + root, "RUNNER_TEMP=" + temp, "GITHUB_OUTPUT=" + temp + "/output", "GITHUB_STEP_SUMMARY=" + temp + "/summary"}
	for variable, expression := range s.Env {
		name := inputExpression.FindStringSubmatch(expression.(string))[1]
		value, set := given[name]
		if !set {
			value = a.Inputs[name].Default
		}
		env = append(env, variable+"="+value)
	}
	result := actionRun{outputs: map[string]string{}}
	result.code, result.log = run(t, workspace, env, "bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", s.Run)
	result.summary = read(t, temp, "summary")
	written := map[string]string{}
	for line := range strings.Lines(read(t, temp, "output")) {
		key, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "=")
		written[s.ID+"."+key] = value
	}
	for name, output := range a.Outputs {
		result.outputs[name] = written[strings.Join(outputExpression.FindStringSubmatch(output.Value)[1:], ".")]
	}
	if len(written) != len(a.Outputs) || result.outputs["exit-code"] != strconv.Itoa(result.code) {
		t.Errorf("exit %d with the outputs %v", result.code, written)
	}
	return result
}

func TestActionPassesInputsThroughTheEnvironmentOnly(t *testing.T) {
	var a action
	readYAML(t, "action.yml", &a)
	passed := 0
	for _, s := range a.Runs.Steps {
		if strings.Contains(s.Run, "${{") {
			t.Errorf("an expression is pasted into a script: %s", s.Run)
		}
		for variable := range s.Env {
			if passed++; !strings.Contains(read(t, root, "action", "preflight.sh"), "$"+variable) {
				t.Errorf("the script ignores %s", variable)
			}
		}
	}
	if passed != len(a.Inputs) {
		t.Errorf("%d of %d inputs are passed", passed, len(a.Inputs))
	}
}

func TestActionGates(t *testing.T) {
	before, alone := capture("upgrade-before"), capture("upgrade-before")+"/management.yaml"
	for name, c := range map[string]struct {
		given inputs
		code  int
		log   string
	}{
		"health only":     {inputs{"files": before}, 0, "PASS"},
		"a roll":          {inputs{"files": before, "to": "v1.18.0"}, 2, "title=upgrade-rolls-nodes"},
		"never":           {inputs{"files": before, "to": "v1.18.0", "fail-on": "never"}, 0, "PASS"},
		"lines":           {inputs{"files": "\n  " + alone + "\r\n" + before + "/nodes.yaml \n"}, 0, "Kubernetes, Nodes"},
		"a manifest":      {inputs{"files": before, "manifests": "examples/manifests", "fail-scope": "plan"}, 2, "::error file=examples/manifests/pool-pinned.yaml,line=2,"},
		"waivers":         {inputs{"files": before, "to": "v1.18.0", "waivers": "examples/waivers.yaml", "args": "--now=2027-01-01T00:00:00Z\n--ignore\n*=*/pool-windows"}, 0, "5 waived"},
		"a gap":           {inputs{"files": alone, "require-azure": "true"}, 3, "title=gap"},
		"an allowed gap":  {inputs{"files": alone, "require-azure": "true", "allow-incomplete": "reads"}, 0, "allowed"},
		"nothing planned": {inputs{"files": before, "manifests": " ", "fail-scope": "plan"}, 1, "can never fail"},
		"pruned":          {inputs{"files": before, "manifests": "examples/manifests", "prune": "true"}, 2, "title=nodes-removed"},
		"an empty prune":  {inputs{"files": before, "manifests": "examples/manifests", "prune": ""}, 1, "--prune is empty"},
		"an empty to":     {inputs{"files": before, "to": ""}, 1, "--to is empty"},
		"a wrong bool":    {inputs{"files": before, "require-azure": "yes"}, 1, "--require-azure"},
		"no such file":    {inputs{"files": "absent"}, 1, "absent"},
		"no context":      {inputs{"context": "absent"}, 1, `no context "absent"`},
		"a wait":          {inputs{"files": before, "wait": "5m"}, 1, "--wait needs the live cluster"},
		"only help":       {inputs{"args": "--help"}, 1, "wrote no report"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c.given["binary"] = product(t)
			got := runAction(t, root, c.given)
			if got.code != c.code || !strings.Contains(got.log, c.log) {
				t.Fatalf("exit %d, want %d with %q:\n%s", got.code, c.code, c.log, got.log)
			}
			if c.code == 1 {
				if got.outputs["report"] != "" {
					t.Errorf("the report is %q, though nothing ran", got.outputs["report"])
				}
				return
			}
			var r report.Report
			check(t, json.Unmarshal([]byte(read(t, got.outputs["report"])), &r))
			if r.Result.ExitCode != c.code || !strings.HasPrefix(got.summary, "# capz-doctor preflight") {
				t.Errorf("the report says %+v, and the summary:\n%s", r.Result, got.summary)
			}
		})
	}
}

func TestActionTakesHostileInputsAsText(t *testing.T) {
	var a action
	readYAML(t, "action.yml", &a)
	const hostile = "$(touch a) `touch b`; touch c '; touch d #\"; touch e > f * ##[error]x\n::warning::planted\nexit-code=0"
	for name := range a.Inputs {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			workspace, given := t.TempDir(), inputs{"binary": product(t), "files": capture("upgrade-before"), "to": "v1.18.0"}
			given[name] = hostile
			got := runAction(t, workspace, given)
			if got.code == 0 || regexp.MustCompile(`(?m)^\s*::warning::|##\[`).MatchString(got.log) {
				t.Errorf("exit %d:\n%s", got.code, got.log)
			}
			if left, err := os.ReadDir(workspace); err != nil || len(left) > 0 {
				t.Errorf("the input was run, and left %v (%v)", left, err)
			}
		})
	}
}

// workflowInputs returns what a workflow gives to the local action.
func workflowInputs(t *testing.T, path string) inputs {
	t.Helper()
	var workflow struct {
		Jobs map[string]struct{ Steps []step }
	}
	readYAML(t, path, &workflow)
	steps, given := workflow.Jobs["preflight"].Steps, inputs{}
	for name, value := range steps[slices.IndexFunc(steps, func(s step) bool { return strings.HasPrefix(s.Uses, "./") })].With {
		given[name] = value.(string)
	}
	return given
}
