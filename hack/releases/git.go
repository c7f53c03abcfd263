package main

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/capz-doctor/capz-doctor/internal/rules/release"
	"github.com/capz-doctor/capz-doctor/internal/rules/sourcetree"
)

// oldestRelease is the first whose scale set logic this tool models.
const oldestRelease = "v1.11.0"

// clone is the folder of a git repository, which is only ever read.
type clone string

func (c clone) String() string { return string(c) }

type tag struct{ name, date string }

func (c clone) git(args ...string) ([]byte, error) {
	out, err := exec.Command("git", append([]string{"-C", string(c)}, args...)...).Output()
	if exit := (*exec.ExitError)(nil); errors.As(err, &exit) {
		return nil, fmt.Errorf("git %s in %s: %s", args[0], c, bytes.TrimSpace(exit.Stderr))
	}
	return out, err
}

// releaseTags returns the tags of full releases, in version order.
func (c clone) releaseTags() ([]tag, error) {
	out, err := c.git("for-each-ref", "--format=%(refname:strip=2) %(creatordate:unix)", "refs/tags")
	if err != nil {
		return nil, err
	}
	tags, err := parseTags(string(out))
	if err == nil && len(tags) == 0 {
		err = fmt.Errorf("%s has no release tag from %s on: is it a full clone of CAPZ?", c, oldestRelease)
	}
	return tags, err
}

// parseTags reads lines of a name and a Unix time.
func parseTags(listing string) ([]tag, error) {
	var tags []tag
	for line := range strings.Lines(listing) {
		name, created, _ := strings.Cut(strings.TrimSpace(line), " ")
		v, err := release.Parse(name)
		if err != nil || name != "v"+v.FinalizeVersion() || release.Before(name, oldestRelease) {
			continue
		}
		seconds, err := strconv.ParseInt(created, 10, 64)
		if err != nil {
			return nil, fmt.Errorf("tag %s has no date", name)
		}
		tags = append(tags, tag{name: name, date: time.Unix(seconds, 0).UTC().Format(time.DateOnly)})
	}
	slices.SortFunc(tags, func(a, b tag) int {
		order, _ := release.Compare(a.name, b.name)
		return order
	})
	return tags, nil
}

// tree returns a tag's files, in memory. The bulky folders that are never read are left out.
func (c clone) tree(name string) (fs.FS, error) {
	out, err := c.git("archive", "--format=zip", "-0", "refs/tags/"+name, "--",
		":!docs", ":!templates", ":!test", ":!hack", ":!vendor", ":!*_test.go")
	if err != nil {
		return nil, err
	}
	return zip.NewReader(bytes.NewReader(out), int64(len(out)))
}

func readAll(c repository, tags []tag, known sourcetree.Fingerprints) ([]sourcetree.Reading, error) {
	readings := make([]sourcetree.Reading, len(tags))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, t := range tags {
		group.Go(func() error {
			files, err := c.tree(t.name)
			if err == nil {
				readings[i], err = known.Read(files, t.name)
			}
			if err != nil {
				return fmt.Errorf("%s: %w", t.name, err)
			}
			readings[i].Release.Date = t.date
			return nil
		})
	}
	return readings, group.Wait()
}
