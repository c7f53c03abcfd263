//go:build unix

package packaging

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	batch "k8s.io/api/batch/v1"
	core "k8s.io/api/core/v1"
	rbac "k8s.io/api/rbac/v1"
	"sigs.k8s.io/yaml"
)

// pipeline is what a CI example does.
type pipeline struct {
	install, gate string
	env, keeps    []string
}

func variables(values map[string]string) (env []string) {
	for name, value := range values {
		env = append(env, name+"="+value)
	}
	return env
}

func pipelines(t *testing.T) map[string]pipeline {
	var gitlab map[string]struct {
		Variables map[string]string
		Before    []string `json:"before_script"`
		Script    []string
		Artifacts struct {
			Paths   []string
			Reports struct{ JUnit string }
		}
	}
	readYAML(t, "examples/gitlab-ci.yml", &gitlab)
	job := gitlab["capz-preflight"]

	var azure struct {
		Variables map[string]string
		Steps     []struct {
			Bash   string
			Inputs struct{ InlineScript, TestResultsFiles string }
		}
	}
	readYAML(t, "examples/azure-pipelines.yml", &azure)
	steps := pipeline{env: variables(azure.Variables), keeps: []string{""}}
	for _, s := range azure.Steps {
		steps.install += s.Bash
		steps.gate += s.Inputs.InlineScript
		steps.keeps[0] += s.Inputs.TestResultsFiles
	}
	return map[string]pipeline{
		"GitLab CI":       {strings.Join(job.Before, "\n"), strings.Join(job.Script, "\n"), variables(job.Variables), append(job.Artifacts.Paths, job.Artifacts.Reports.JUnit)},
		"Azure Pipelines": steps,
	}
}

// workspace is a user's repository, with the example waivers and manifests.
func workspace(t *testing.T) string {
	folder := t.TempDir()
	check(t, os.CopyFS(folder, os.DirFS(filepath.Join(root, "examples"))))
	return folder
}

func TestPipelineExamplesGateAnUpgrade(t *testing.T) {
	for name, p := range pipelines(t) {
		for state, want := range map[string][]string{
			"fails":  {"-f", capture("upgrade-before")},
			"passes": {"-f", capture("upgrade-before"), "--ignore", "*=default/pool-windows"},
		} {
			folder, binary := workspace(t), product(t, append(want, "--now", "2027-01-01T00:00:00Z")...)
			code, log := run(t, folder, append(p.env, onPath(filepath.Dir(binary))), "bash", "-ec", p.gate)
			if code != map[string]int{"fails": 2}[state] || !strings.Contains(log, "v1.17.2 -> v1.18.0") {
				t.Errorf("%s, where it %s: exit %d\n%s", name, state, code, log)
			}
			for _, file := range p.keeps {
				if !strings.Contains(read(t, folder, file), "upgrade-rolls-nodes") {
					t.Errorf("%s keeps %s, which lacks the finding", name, file)
				}
			}
		}
	}
}

func TestGitHubExampleGatesAManifest(t *testing.T) {
	given := workflowInputs(t, "examples/github-actions.yml")
	given["binary"] = product(t, "-f", capture("upgrade-before"))
	if got := runAction(t, workspace(t), given); got.code != 2 || !strings.Contains(got.log, "::error file=manifests/pool-pinned.yaml,line=2,") {
		t.Errorf("exit %d\n%s", got.code, got.log)
	}
}

func TestGitHubExampleNeedsNoCluster(t *testing.T) {
	whole := read(t, root, "testdata", "cases", "pool-pruned", "change.yaml")
	for name, c := range map[string]struct {
		proposed string
		code     int
		log      string
	}{
		"the same":   {whole, 0, "changes no cluster"},
		"a new size": {strings.Replace(whole, "Standard_D2s_v3", "Standard_D8s_v3", 1), 2, "title=change-rolls-nodes"},
		"a new name": {strings.ReplaceAll(whole, "keep", "renamed"), 2, "title=nodes-removed"},
	} {
		folder, given := t.TempDir(), workflowInputs(t, "examples/github-actions-no-cluster.yml")
		for path, text := range map[string]string{"base/manifests/c1.yaml": whole, "manifests/c1.yaml": c.proposed, "waivers.yaml": read(t, root, "examples", "waivers.yaml")} {
			check(t, os.MkdirAll(filepath.Join(folder, filepath.Dir(path)), 0o755))
			check(t, os.WriteFile(filepath.Join(folder, path), []byte(text), 0o644))
		}
		given["binary"] = product(t)
		if got := runAction(t, folder, given); got.code != c.code || !strings.Contains(got.log, c.log) {
			t.Errorf("%s: exit %d\n%s", name, got.code, got.log)
		}
	}
}

func TestCronJobExampleGatesHealth(t *testing.T) {
	var (
		namespace core.Namespace
		account   core.ServiceAccount
		binding   rbac.ClusterRoleBinding
		job       batch.CronJob
		role      rbac.ClusterRole
	)
	documents := strings.Split(read(t, root, "examples", "cronjob.yaml"), "\n---\n")
	for i, into := range []any{&namespace, &account, &binding, &job} {
		check(t, yaml.UnmarshalStrict([]byte(documents[i]), into))
	}
	readYAML(t, "deploy/clusterrole.yaml", &role)
	pod := job.Spec.JobTemplate.Spec.Template.Spec
	subject := rbac.Subject{Kind: account.Kind, Name: pod.ServiceAccountName, Namespace: job.Namespace}
	if binding.RoleRef.Name != role.Name || binding.Subjects[0] != subject || account.Name != subject.Name || account.Namespace != namespace.Name || job.Namespace != namespace.Name {
		t.Error("the job's service account is not bound to the role in deploy/")
	}
	for state, want := range map[string]int{"healthy-v1.17.2": 0, "operation-stuck-v1.17.2": 2, "healthy-v1.17.2/management.yaml": 3} {
		binary := product(t, "-f", capture(state), "--now", "2026-12-25T12:27:43Z")
		if code, log := run(t, t.TempDir(), nil, append([]string{binary}, pod.Containers[0].Args...)...); code != want {
			t.Errorf("%s: exit %d, want %d\n%s", state, code, want, log)
		}
	}
}
