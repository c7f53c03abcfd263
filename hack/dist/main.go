// Command dist builds the release archives, with their checksums, a krew
// manifest and a Dockerfile. Run it from the project root, through make dist.
package main

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/blang/semver/v4"
)

const (
	program      = "capz-doctor"
	homepage     = "https://github.com/capz-doctor/capz-doctor"
	versionField = "github.com/capz-doctor/capz-doctor/internal/cli.buildVersion"
	// untagged is the version of a tree with no tag, or no git history. Krew accepts only semantic versions.
	untagged = "v0.0.0-dev"
)

var allTargets = []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64", "windows/arm64"}

// release is one run's settings, and the archives that it has built.
type release struct {
	Version, BaseURL string
	Archives         []archive
	folder           string
}

func main() {
	var r release
	flag.StringVar(&r.folder, "out", "dist", "the folder to write")
	flag.StringVar(&r.Version, "version", "", "the version (default: from the nearest git tag, else "+untagged+")")
	flag.StringVar(&r.BaseURL, "base-url", "", "where krew downloads the archives (default: the version's GitHub release)")
	targets := flag.String("targets", "", "OS/ARCH pairs, separated by commas (default: all six)")
	flag.Parse()
	if err := r.run(*targets, compile); err != nil {
		fmt.Fprintln(os.Stderr, "dist:", err)
		os.Exit(1)
	}
}

// compiler returns the binary for one target.
type compiler func(a archive, version string) ([]byte, error)

func (r *release) run(targetList string, compile compiler) error {
	r.Version = cmp.Or(r.Version, taggedVersion(), untagged)
	if _, err := semver.Parse(strings.TrimPrefix(r.Version, "v")); err != nil || !strings.HasPrefix(r.Version, "v") {
		return fmt.Errorf("the version is %q; write it like v1.2.3", r.Version)
	}
	r.BaseURL = strings.TrimSuffix(cmp.Or(r.BaseURL, homepage+"/releases/download/"+r.Version), "/")
	targets := strings.Split(cmp.Or(targetList, strings.Join(allTargets, ",")), ",")
	for _, target := range targets {
		if !slices.Contains(allTargets, target) {
			return fmt.Errorf("the target %q is not one of %s", target, strings.Join(allTargets, ", "))
		}
	}
	var documents []member
	for _, name := range []string{"LICENSE", "README.md"} {
		content, err := os.ReadFile(name)
		if err != nil {
			return err
		}
		documents = append(documents, member{name, 0o644, content})
	}
	if err := r.prepareFolder(); err != nil {
		return err
	}
	for _, target := range targets {
		if err := r.add(newArchive(r.Version, target), compile, documents); err != nil {
			return fmt.Errorf("%s: %w", target, err)
		}
	}
	return r.writeManifests()
}

// prepareFolder removes earlier archives, which the new checksums would not cover.
func (r *release) prepareFolder() error {
	if err := os.MkdirAll(r.folder, 0o755); err != nil {
		return err
	}
	entries, err := os.ReadDir(r.folder)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), program+"_v") {
			err = errors.Join(err, os.Remove(filepath.Join(r.folder, entry.Name())))
		}
	}
	return err
}

func (r *release) add(a archive, compile compiler, documents []member) error {
	binary, err := compile(a, r.Version)
	if err != nil {
		return err
	}
	content, err := a.pack(append([]member{{a.Binary, 0o755, binary}}, documents...))
	if err != nil {
		return err
	}
	a.SHA256 = fmt.Sprintf("%x", sha256.Sum256(content))
	r.Archives = append(r.Archives, a)
	return r.write(a.Name, content)
}

func (r *release) write(name string, content []byte) error {
	path := filepath.Join(r.folder, name)
	if err := os.WriteFile(path, content, 0o644); err != nil {
		return err
	}
	fmt.Println(path)
	return nil
}

// hasHistory keeps a copied tree from taking the version of a repository around it.
func hasHistory() bool {
	_, err := os.Stat(".git")
	return err == nil
}

func taggedVersion() string {
	if !hasHistory() {
		return ""
	}
	out, _ := exec.Command("git", "describe", "--tags", "--dirty", "--match", "v[0-9]*").Output() // it fails where there is no tag
	return strings.TrimSpace(string(out))
}

func compile(a archive, version string) ([]byte, error) {
	scratch, err := os.MkdirTemp("", program)
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	binary := filepath.Join(scratch, a.Binary)
	stamp := "-buildvcs=false"
	if hasHistory() {
		stamp = "-buildvcs=auto"
	}
	build := exec.Command("go", "build", "-trimpath", stamp, "-ldflags", "-s -w -X "+versionField+"="+version, "-o", binary, "./cmd/"+program)
	build.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+a.OS, "GOARCH="+a.Arch)
	build.Stderr = os.Stderr
	if err := build.Run(); err != nil {
		return nil, fmt.Errorf("go build: %w", err)
	}
	return os.ReadFile(binary)
}
