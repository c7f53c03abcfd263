package main

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/capz-doctor/capz-doctor/internal/rules/release"
	"github.com/capz-doctor/capz-doctor/internal/rules/sourcetree"
)

// toyTree returns the toy provider, with pairs of old and new text replaced.
func toyTree(t *testing.T, replacements ...string) fstest.MapFS {
	t.Helper()
	archive, err := txtar.ParseFile("../../internal/rules/sourcetree/testdata/tree.txtar")
	if err != nil {
		t.Fatal(err)
	}
	files := fstest.MapFS{}
	for _, f := range archive.Files {
		files[f.Name] = &fstest.MapFile{Data: []byte(strings.NewReplacer(replacements...).Replace(string(f.Data)))}
	}
	return files
}

func toyFingerprints(t *testing.T) sourcetree.Fingerprints {
	t.Helper()
	known := sourcetree.Fingerprints{}
	reading, err := known.Read(toyTree(t), "")
	if err != nil {
		t.Fatal(err)
	}
	for _, u := range reading.Unrecorded {
		form := sourcetree.Fingerprint{Hash: u.Hash, Means: map[release.Topic]string{}}
		for _, topic := range u.Topics {
			if choices := sourcetree.Choices(topic); len(choices) > 0 {
				form.Means[topic] = choices[1]
			}
		}
		known[u.Function] = []sourcetree.Fingerprint{form}
	}
	return known
}

// trees is a repository whose tags are v1.11.0, v1.11.1 and so on.
type trees []fstest.MapFS

var tagNames = []string{"v1.11.0", "v1.11.1", "v1.11.2"}

func (trees) String() string { return "clone" }

func (r trees) releaseTags() (tags []tag, err error) {
	for _, name := range tagNames[:len(r)] {
		tags = append(tags, tag{name: name, date: "2030-01-02"})
	}
	return tags, nil
}

func (r trees) tree(name string) (fs.FS, error) { return r[slices.Index(tagNames, name)], nil }

func stored(t *testing.T, output string) []release.Release {
	t.Helper()
	data, err := os.ReadFile(output)
	if err != nil {
		t.Fatal(err)
	}
	catalogue, err := release.Decode(data)
	if err != nil {
		t.Fatal(err)
	}
	return catalogue.Releases
}

func TestRegenerate(t *testing.T) {
	output, known := filepath.Join(t.TempDir(), "releases.json"), toyFingerprints(t)
	repo := trees{toyTree(t), toyTree(t, "penguin-24", "penguin-26")}
	for _, want := range []string{"2 releases, v1.11.0 to v1.11.1, written", "unchanged"} {
		if summary, err := regenerate(repo, output, known); err != nil || !strings.HasSuffix(summary, want) {
			t.Fatalf("got %q, %v; want %q", summary, err, want)
		}
	}
	if r := stored(t, output)[1]; r.Images.Linux.GalleryImage != "penguin-26" || r.Date != "2030-01-02" {
		t.Errorf("got %+v", r)
	}
}

func TestNothingIsWrittenUnlessAllIsKnown(t *testing.T) {
	output, known := filepath.Join(t.TempDir(), "releases.json"), toyFingerprints(t)
	good, changed := toyTree(t), toyTree(t, "a.Colour !=", "a.Colour ==")
	if _, err := regenerate(trees{good, good}, output, known); err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		repo trees
		want []string
	}{
		"new logic": {trees{good, changed, changed}, []string{
			"v1.11.1: azure.VMSS.HasModelChanges has the unknown fingerprint ", "diff v1.11.0 v1.11.1 -- azure/sets.go",
			`"since": "`, "modelComparison (image,vmSize,zones | ", "fingerprints.json",
		}},
		"unreadable value": {trees{good, good, toyTree(t, "<2.0.0", "soon")}, []string{"v1.11.2: the version range in Service.GetDefaultLinuxImage does not parse"}},
		"broken file":      {trees{good, good, toyTree(t, "a.Colour !=", ")")}, []string{"v1.11.2: azure/sets.go:4:"}},
		"lost tag":         {trees{good}, []string{"no tag v1.11.1"}},
	} {
		_, err := regenerate(c.repo, output, known)
		for _, want := range c.want {
			if err == nil || strings.Count(err.Error(), want) != 1 {
				t.Errorf("%s: got %v, want %q once", name, err, want)
			}
		}
		if len(stored(t, output)) != 2 {
			t.Errorf("%s: the catalogue was written", name)
		}
	}
}

func TestParseTags(t *testing.T) {
	got, err := parseTags("v1.100.0 86400\nv1.10.8 1\nv1.11.0 86399\nv1.12.0-rc.1 1\nv1.12.0+fork 1\n1.13.0 1\nlatest 1\nv1.20.0 0\n")
	want := []tag{{"v1.11.0", "1970-01-01"}, {"v1.20.0", "1970-01-01"}, {"v1.100.0", "1970-01-02"}}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestAnEntryWithoutATagIsKeptAndThenHeldAgainstIt(t *testing.T) {
	known, good := toyFingerprints(t), toyTree(t)
	for want, tagged := range map[string]fstest.MapFS{"behaves as the entry said": good, "DIFFERS from the entry in: Linux image": toyTree(t, "penguin-24", "penguin-26")} {
		output := filepath.Join(t.TempDir(), "releases.json")
		if _, err := regenerate(trees{good, good}, output, known); err != nil {
			t.Fatal(err)
		}
		releases := stored(t, output)
		releases[1].Date, releases[1].RestsOn = "", "release notes"
		data, err := release.Encode(release.Catalogue{Releases: releases})
		if err := errors.Join(err, os.WriteFile(output, data, 0o600)); err != nil {
			t.Fatal(err)
		}
		if summary, err := regenerate(trees{good}, output, known); err != nil || !strings.HasSuffix(summary, "unchanged") {
			t.Errorf("without the tag: %q, %v", summary, err)
		}
		if summary, err := regenerate(trees{good, tagged}, output, known); err != nil || !strings.Contains(summary, want) || stored(t, output)[1].RestsOn != "" {
			t.Errorf("with the tag: %q, %v; want %q", summary, err, want)
		}
	}
}
