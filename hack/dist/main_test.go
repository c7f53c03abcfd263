package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func fakeCompile(a archive, version string) ([]byte, error) {
	return []byte(a.OS + a.Arch + version), nil
}

func inProject(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := errors.Join(os.WriteFile("LICENSE", []byte("licence"), 0o600), os.WriteFile("README.md", []byte("readme"), 0o600)); err != nil {
		t.Fatal(err)
	}
}

func written(name string) string { return string(must(os.ReadFile(filepath.Join("dist", name)))) }

// unpack gives each member's mode and content.
func unpack(name string) map[string]string {
	content, members := []byte(written(name)), map[string]string{}
	if strings.HasSuffix(name, ".zip") {
		r := must(zip.NewReader(bytes.NewReader(content), int64(len(content))))
		for _, f := range r.File {
			members[f.Name] = fmt.Sprintf("%o %s", f.Mode(), must(fs.ReadFile(r, f.Name)))
		}
		return members
	}
	r := tar.NewReader(must(gzip.NewReader(bytes.NewReader(content))))
	for header, err := r.Next(); !errors.Is(err, io.EOF); header, err = r.Next() {
		members[must(header, err).Name] = fmt.Sprintf("%o %s", header.Mode, must(io.ReadAll(r)))
	}
	return members
}

func TestArchivesChecksumsAndManifestsAgree(t *testing.T) {
	inProject(t)
	if err := (&release{folder: "dist", Version: "v1.2.3", BaseURL: "https://example.com/a b/"}).run("", fakeCompile); err != nil {
		t.Fatal(err)
	}
	var krew struct {
		Spec struct {
			Version   string
			Platforms []struct {
				Selector         struct{ MatchLabels struct{ OS, Arch string } }
				URI, SHA256, Bin string
			}
		}
	}
	if err := yaml.Unmarshal([]byte(written("capz-doctor.yaml")), &krew); err != nil || krew.Spec.Version != "v1.2.3" || len(krew.Spec.Platforms) != 6 {
		t.Fatalf("%v: %+v", err, krew)
	}
	var checksums string
	for _, p := range krew.Spec.Platforms {
		name, on := strings.TrimPrefix(p.URI, "https://example.com/a b/"), p.Selector.MatchLabels
		checksums += p.SHA256 + "  " + name + "\n"
		if sum := fmt.Sprintf("%x", sha256.Sum256([]byte(written(name)))); sum != p.SHA256 {
			t.Errorf("%s has the sum %s, not %s", name, sum, p.SHA256)
		}
		want := map[string]string{"LICENSE": "644 licence", "README.md": "644 readme", p.Bin: "755 " + on.OS + on.Arch + "v1.2.3"}
		if diff := cmp.Diff(want, unpack(name)); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
		if windows := on.OS == "windows"; strings.HasSuffix(name, ".zip") != windows || strings.HasSuffix(p.Bin, ".exe") != windows {
			t.Errorf("%s holds %s", name, p.Bin)
		}
		if on.OS == "linux" && !strings.Contains(strings.ReplaceAll(written("Dockerfile"), "${TARGETARCH}", on.Arch), "ADD "+name+" ") {
			t.Errorf("the Dockerfile does not add %s", name)
		}
	}
	if diff := cmp.Diff(checksums, written("checksums.txt")); diff != "" {
		t.Error(diff)
	}
}

func TestBothDockerfilesMakeTheSameNonRootImage(t *testing.T) {
	finalStage := func(path string) (lines []string) {
		text := string(must(os.ReadFile(path)))
		for line := range strings.Lines(text[strings.LastIndex(text, "FROM "):]) {
			if !strings.HasPrefix(line, "COPY ") {
				lines = append(lines, line)
			}
		}
		return lines
	}
	stage := finalStage("../../Dockerfile")
	if diff := cmp.Diff(stage, finalStage("templates/Dockerfile.tmpl")); diff != "" || stage[1] != "USER 65532:65532\n" {
		t.Errorf("%q\n%s", stage, diff)
	}
}

func TestSecondRunReplacesTheFirst(t *testing.T) {
	inProject(t)
	for _, version := range []string{"v1.0.0", ""} {
		if err := (&release{folder: "dist", Version: version}).run("linux/arm64", fakeCompile); err != nil {
			t.Fatal(err)
		}
	}
	if got := must(filepath.Glob("dist/*.tar.gz")); len(got) != 1 || !strings.Contains(got[0], untagged) {
		t.Errorf("dist holds %v", got)
	}
}

func TestWrongSettingsAndFailedBuilds(t *testing.T) {
	inProject(t)
	broken := func(archive, string) ([]byte, error) { return nil, errors.New("no compiler") }
	for _, c := range []struct{ version, targets, want string }{
		{"1.2.3", "", "write it like v1.2.3"}, {"v1 -X a=b", "", "write it like v1.2.3"},
		{"v1.2.3", "linux", "is not one of"}, {"v1.2.3", "", "linux/amd64: no compiler"},
	} {
		if err := (&release{folder: "dist", Version: c.version}).run(c.targets, broken); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: %v", c, err)
		}
	}
}
