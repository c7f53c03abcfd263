//go:build e2e && unix

package packaging

import (
	"crypto/sha256"
	"debug/buildinfo"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
)

// sourceCopy is the project as a source archive has it, with no .git.
func sourceCopy(t *testing.T) string {
	folder := t.TempDir()
	for _, name := range []string{"cmd", "internal", "pkg"} {
		check(t, os.CopyFS(filepath.Join(folder, name), os.DirFS(filepath.Join(root, name))))
	}
	for _, name := range []string{"go.mod", "go.sum", "Makefile", "LICENSE", "README.md", ".goreleaser.yaml", "hack/archive.Dockerfile", "hack/goreleaser.sh"} {
		write(t, filepath.Join(folder, name), read(t, root, name))
	}
	return folder
}

// doesTheMainJob runs a binary outside the checkout, under each of its names.
func doesTheMainJob(t *testing.T, binary string) {
	folder := t.TempDir()
	check(t, os.CopyFS(filepath.Join(folder, "state"), os.DirFS(capture("upgrade-before"))))

	// It refuses everything, so no cluster is found and Azure is never asked.
	var asked atomic.Bool
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked.Store(r.Header.Get("Authorization") == "Bearer chosen")
		w.WriteHeader(http.StatusUnauthorized)
	}))
	defer server.Close()
	write(t, filepath.Join(folder, "ca.pem"), string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	write(t, filepath.Join(folder, "kubeconfig"), fmt.Sprintf(`current-context: other
clusters: [{name: c, cluster: {server: %q, certificate-authority: ca.pem}}]
users: [{name: other, user: {token: other}}, {name: chosen, user: {token: chosen}}]
contexts: [{name: other, context: {cluster: c, user: other}}, {name: mgmt, context: {cluster: c, user: chosen}}]
`, server.URL))

	for name, shown := range map[string]string{"capz-doctor": "capz-doctor", "kubectl-capz_doctor": "kubectl capz-doctor", "clusterctl-doctor": "clusterctl doctor"} {
		link := filepath.Join(folder, name)
		check(t, os.Symlink(binary, link))
		if code, log := run(t, folder, nil, link, "preflight", "-f", "state", "--to", "v1.18.0", "--kubeconfig-context", "mgmt"); code != 2 || !strings.Contains(log, "replaces 9 of 24 nodes") {
			t.Errorf("%s preflight: exit %d\n%s", name, code, log)
		}
		if log := mustRun(t, folder, nil, link, "inspect", "--demo"); !strings.Contains(log, "operation-stuck") {
			t.Errorf("%s inspect:\n%s", name, log)
		}
		if log := mustRun(t, folder, nil, link, "inspect", "--help"); !strings.Contains(log, "Usage:\n  "+shown+" inspect") {
			t.Errorf("the help of %s:\n%s", name, log)
		}
		asked.Store(false)
		if code, log := run(t, folder, nil, link, "inspect", "--no-azure", "--kubeconfig", "kubeconfig", "--kubeconfig-context", "mgmt"); code != 1 || !asked.Load() {
			t.Errorf("%s did not use the context: exit %d\n%s", name, code, log)
		}
	}
}

func TestUnpackedArchive(t *testing.T) {
	source, unpacked := sourceCopy(t), t.TempDir()
	dist, archive := filepath.Join(source, "dist"), fmt.Sprintf("capz-doctor_v9.8.7_%s_%s.tar.gz", runtime.GOOS, runtime.GOARCH)
	write(t, filepath.Join(dist, "capz-doctor_v1.0.0_linux_amd64.tar.gz"), "from an earlier run")
	mustRun(t, source, nil, "make", "dist", "VERSION=v9.8.7", "TARGETS="+runtime.GOOS+"/"+runtime.GOARCH, "BASE_URL=https://example.com/files/")
	if got, want := mustRun(t, dist, []string{"LC_ALL=C"}, "ls"), "Dockerfile\ncapz-doctor.yaml\n"+archive+"\nchecksums.txt\n"; got != want {
		t.Errorf("dist holds:\n%s", got)
	}
	sum := fmt.Sprintf("%x", sha256.Sum256([]byte(read(t, dist, archive))))
	if got := read(t, dist, "checksums.txt"); got != sum+"  "+archive+"\n" {
		t.Errorf("checksums.txt holds:\n%s", got)
	}
	krew := read(t, dist, "capz-doctor.yaml")
	for _, line := range []string{"version: v9.8.7", "uri: https://example.com/files/" + archive, "sha256: " + sum, "bin: capz-doctor"} {
		if !strings.Contains(krew, line+"\n") {
			t.Errorf("the krew manifest lacks %q:\n%s", line, krew)
		}
	}
	if got := mustRun(t, unpacked, nil, "tar", "-tzf", filepath.Join(dist, archive)); got != "LICENSE\nREADME.md\ncapz-doctor\n" {
		t.Errorf("the archive holds:\n%s", got)
	}
	mustRun(t, unpacked, nil, "tar", "-xzf", filepath.Join(dist, archive))
	check(t, os.RemoveAll(source))
	binary := filepath.Join(unpacked, "capz-doctor")
	if log := mustRun(t, unpacked, nil, binary, "version"); !regexp.MustCompile(`^capz-doctor v9\.8\.7 .*\nKnows CAPZ v\S+ to v`).MatchString(log) {
		t.Errorf("version prints:\n%s", log)
	}
	info, err := buildinfo.ReadFile(binary)
	check(t, err)
	if text := info.String(); !strings.Contains(text, "CGO_ENABLED=0") || !strings.Contains(text, "-trimpath=true") {
		t.Errorf("the binary is not static and trimmed:\n%s", text)
	}
	doesTheMainJob(t, binary)
}

// The examples' own install steps do the cloning and the go install.
func TestInstallFromAClone(t *testing.T) {
	origin := sourceCopy(t)
	git := []string{"GIT_CONFIG_GLOBAL=/dev/null", "GIT_CONFIG_NOSYSTEM=1"}
	mustRun(t, origin, git, "sh", "-ec", "git init -q; git add .; git -c user.name=test -c user.email=test@example.com commit -qm test")
	for name, p := range pipelines(t) {
		t.Run(name, func(t *testing.T) {
			temp := t.TempDir()
			// With -trimpath the build cache serves a clone in a new place.
			env := append([]string{"CAPZ_DOCTOR_REPOSITORY=file://" + origin, "GOFLAGS=-trimpath", "CGO_ENABLED=0", "TMPDIR=" + temp, "AGENT_TEMPDIRECTORY=" + temp, "GOBIN=" + temp + "/bin"}, git...)
			mustRun(t, temp, env, "bash", "-ec", p.install)
			doesTheMainJob(t, filepath.Join(temp, "bin", "capz-doctor"))
		})
	}
}

func TestActionBuildsItsOwnBinary(t *testing.T) {
	t.Setenv("GOOS", "plan9") // a job that cross-compiles its own code
	got := runAction(t, root, workflowInputs(t, ".github/workflows/action.yml"))
	if got.code != 0 || !strings.Contains(read(t, got.outputs["report"]), "upgrade-rolls-nodes") {
		t.Errorf("exit %d\n%s", got.code, got.log)
	}
}

func TestActionlintChecksTheActionThroughItsUsers(t *testing.T) {
	tools := t.TempDir()
	mustRun(t, tools, []string{"GOBIN=" + tools}, "go", "install", regexp.MustCompile(`\S+/actionlint@\S+`).FindString(read(t, root, "Makefile")))
	for _, c := range []struct{ old, new, complaint string }{
		{"", "", ""},
		{"\n  fail-on:", "\n  fail-at:", `input "fail-on" is not defined`},
		{"\n  manifests:", "\n  with:", `input "manifests" is not defined`},
		{"\n  exit-code:", "\n  code:", `property "exit-code" is not defined`},
		{"using: composite", "using: compost", `invalid runner name`},
	} {
		// actionlint finds local actions from the folder that has .git.
		folder, metadata := t.TempDir(), strings.Replace(read(t, root, "action.yml"), c.old, c.new, 1)
		check(t, os.Mkdir(filepath.Join(folder, ".git"), 0o755))
		write(t, filepath.Join(folder, "action.yml"), metadata)
		write(t, filepath.Join(folder, ".capz-doctor", "action.yml"), metadata)
		for _, path := range []string{".github/workflows/action.yml", "examples/github-actions.yml"} {
			write(t, filepath.Join(folder, ".github", "workflows", filepath.Base(path)), read(t, root, path))
		}
		code, log := run(t, folder, nil, filepath.Join(tools, "actionlint"))
		if (code == 0) != (c.complaint == "") || !strings.Contains(log, c.complaint) {
			t.Errorf("with %q: exit %d\n%s", c.new, code, log)
		}
	}
}
