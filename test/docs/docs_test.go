// Package docs holds the README and the manual against the product.
package docs

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/capz-doctor/capz-doctor/internal/cli"

	"github.com/capz-doctor/capz-doctor/internal/output/gate"
	"github.com/capz-doctor/capz-doctor/test/support/testfleet"
)

var (
	shellFence = regexp.MustCompile("(?s)```sh\n(.*?)```")
	textFence  = regexp.MustCompile("(?s)```text\n(.*?)```")
	link       = regexp.MustCompile(`\]\(([^)#:]*)(#[^)]*)?\)`)
	root       = filepath.Dir(testfleet.Path())
)

func pages(t *testing.T) map[string]string {
	names, err := filepath.Glob(filepath.Join(root, "docs", "*.md"))
	if err != nil || len(names) == 0 {
		t.Fatal("no docs", err)
	}
	texts := map[string]string{}
	for _, name := range append(names, filepath.Join(root, "README.md")) {
		content, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		texts[name] = string(content)
	}
	return texts
}

// run runs a command line, on the demo fleet where it would read a cluster.
func run(t *testing.T, args []string) (int, string) {
	readsState := slices.Contains([]string{"inspect", "plan-upgrade", "preflight", "snapshot", "verify"}, args[1])
	if readsState && !slices.Contains(args, "-f") && !slices.Contains(args, "--demo") {
		args = append(args, "--demo")
	}
	var out bytes.Buffer
	code := cli.Run(t.Context(), cli.Environment{Args: args, Stdin: strings.NewReader(""), Stdout: &out, Stderr: &out, Getenv: func(string) string { return "" }, Now: time.Now})
	return code, out.String()
}

// wordsOf lets the shell split a line, so that quotes and comments mean what they do for a reader.
func wordsOf(t *testing.T, line string) []string {
	line, _, _ = strings.Cut(line, " > ")
	out, err := exec.Command("sh", "-c", `printf '%s\0' `+line).Output()
	if err != nil {
		t.Fatalf("%s: %v", line, err)
	}
	return strings.Split(strings.TrimSuffix(string(out), "\x00"), "\x00")
}

func TestCommandsRun(t *testing.T) {
	makefile, err := os.ReadFile(filepath.Join(root, "Makefile"))
	if err != nil {
		t.Fatal(err)
	}
	ran := 0
	for name, text := range pages(t) {
		t.Run(filepath.Base(name), func(t *testing.T) {
			t.Chdir(t.TempDir())
			// What the pages' other commands would have made.
			for from, to := range map[string]string{"examples": "examples", "testdata": "testdata", "state": "testdata/captures/healthy-v1.26.0"} {
				if err := os.Symlink(filepath.Join(root, to), from); err != nil {
					t.Fatal(err)
				}
			}
			for _, fence := range shellFence.FindAllStringSubmatch(text, -1) {
				for line := range strings.Lines(strings.ReplaceAll(fence[1], "\\\n", " ")) {
					switch fields := strings.Fields(line); {
					case len(fields) < 2:
					case fields[0] == "make" && !bytes.Contains(makefile, []byte("\n"+fields[1]+":")):
						t.Errorf("%s: no such target", line)
					case fields[0] == "capz-doctor":
						ran++
						code, out := run(t, wordsOf(t, line))
						// CAPZ's source is not in the project, so that command gets only as far as reading it.
						needsClone := strings.Contains(line, "--capz-source") && strings.HasPrefix(out, "capz-doctor: --capz-source:")
						if code == gate.ExitCannotRun && !needsClone {
							t.Errorf("%s%s", line, out)
						}
					}
				}
			}
		})
	}
	if ran < 15 {
		t.Errorf("only %d commands were found", ran)
	}
}

func TestREADMEQuotesTheDemo(t *testing.T) {
	_, inspected := run(t, []string{"capz-doctor", "inspect"})
	_, planned := run(t, []string{"capz-doctor", "plan-upgrade", "--to", "v1.18.0"})
	excerpts := textFence.FindAllStringSubmatch(pages(t)[filepath.Join(root, "README.md")], -1)
	if len(excerpts) == 0 {
		t.Fatal("no excerpt")
	}
	for _, excerpt := range excerpts {
		for line := range strings.Lines(excerpt[1]) {
			if !strings.Contains(inspected+planned, line) {
				t.Errorf("the demo does not print %q", line)
			}
		}
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	texts := pages(t)
	for name, text := range texts {
		for _, match := range link.FindAllStringSubmatch(text, -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(name), match[1])); err != nil {
				t.Errorf("%s: %v", name, err)
			}
		}
		if page := filepath.Base(name); page != "README.md" && !strings.Contains(texts[filepath.Join(root, "README.md")], "(docs/"+page) {
			t.Errorf("the README does not list %s", page)
		}
	}
}
