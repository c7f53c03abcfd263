// Command releases regenerates the catalogue of CAPZ releases from the tags of
// a git clone. See docs/adding-a-release.md.
package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"

	"github.com/natefinch/atomic"

	"github.com/capz-doctor/capz-doctor/internal/rules/release"
	"github.com/capz-doctor/capz-doctor/internal/rules/sourcetree"
)

func main() {
	dir := flag.String("capz", "", "a git clone of cluster-api-provider-azure with its tags; it may be bare")
	output := flag.String("o", "internal/rules/release/releases.json", "the catalogue to write")
	flag.Parse()
	if *dir == "" || flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}
	summary, err := regenerate(clone(*dir), *output, sourcetree.Recorded())
	if err != nil {
		fmt.Fprintln(os.Stderr, "releases:", err)
		os.Exit(1)
	}
	fmt.Println(summary)
}

// repository is where releases are read from. It prints as its folder.
type repository interface {
	fmt.Stringer
	releaseTags() ([]tag, error)
	tree(tag string) (fs.FS, error)
}

// regenerate writes the catalogue only if every tag is fully known.
func regenerate(c repository, output string, known sourcetree.Fingerprints) (summary string, err error) {
	tags, err := c.releaseTags()
	if err != nil {
		return "", err
	}
	before, err := os.ReadFile(output)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return "", err
	}
	stored, err := storedReleases(before, tags)
	if err != nil {
		return "", err
	}
	readings, err := readAll(c, tags, known)
	if err != nil {
		return "", err
	}
	if problems := review(c, readings); problems != "" {
		return "", fmt.Errorf("%s was not written.\n\n%s", output, problems)
	}
	catalogue, remarks := merge(readings, stored)
	after, err := release.Encode(catalogue)
	if err != nil {
		return "", err
	}
	summary = fmt.Sprintf("%s: %d releases, %s to %s", output, len(catalogue.Releases), catalogue.Oldest().Version, catalogue.Newest().Version)
	if bytes.Equal(before, after) {
		return remarks + summary + ", unchanged", nil
	}
	return remarks + summary + ", written", atomic.WriteFile(output, bytes.NewReader(after))
}
