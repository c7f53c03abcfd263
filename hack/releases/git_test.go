//go:build e2e

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestRegenerateThroughGit(t *testing.T) {
	work, bare := clone(t.TempDir()), clone(t.TempDir())
	output, known := filepath.Join(t.TempDir(), "releases.json"), toyFingerprints(t)
	if err := os.CopyFS(string(work), toyTree(t)); err != nil {
		t.Fatal(err)
	}
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_COMMITTER_DATE", "2030-01-01T23:00:00-08:00")
	git := func(args ...string) {
		t.Helper()
		if _, err := work.git(append([]string{"-c", "user.name=Test", "-c", "user.email=test@example.org"}, args...)...); err != nil {
			t.Fatal(err)
		}
	}
	git("init")
	git("add", ".")
	git("commit", "-m", "toy")
	if _, err := regenerate(work, output, known); err == nil || !strings.Contains(err.Error(), "no release tag") {
		t.Errorf("without tags: %v", err)
	}
	git("tag", "v1.11.0")
	git("tag", "-m", "annotated", "v1.12.0")
	git("tag", "v1.13.0-rc.0")
	git("clone", "--bare", ".", string(bare))
	// The work tree is not what is read.
	if err := os.Remove(filepath.Join(string(work), "go.mod")); err != nil {
		t.Fatal(err)
	}
	for c, want := range []string{"written", "unchanged"} {
		if summary, err := regenerate([]clone{work, bare}[c], output, known); err != nil || !strings.HasSuffix(summary, want) {
			t.Fatalf("got %q, %v; want %q", summary, err, want)
		}
	}
	if got := stored(t, output); len(got) != 2 || got[0].Date != "2030-01-02" || got[1].Date != "2030-01-02" {
		t.Errorf("got %+v", got)
	}
}
