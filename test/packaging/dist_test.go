//go:build unix

package packaging

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestDistRefusesWrongSettings(t *testing.T) {
	for setting, want := range map[string]string{
		"VERSION=1.2.3":               "write it like v1.2.3",
		"VERSION=v1.2.3 -X a=b":       "write it like v1.2.3",
		"TARGETS=linux/amd64,windows": "the target windows is not one of",
	} {
		if code, log := run(t, root, nil, "make", "dist", "GORELEASER=false", setting); code == 0 || !strings.Contains(log, want) {
			t.Errorf("%s: exit %d\n%s", setting, code, log)
		}
	}
}

func TestBothDockerfilesMakeTheSameNonRootImage(t *testing.T) {
	finalStage := func(path string) (lines []string) {
		content := read(t, root, path)
		for line := range strings.Lines(content[strings.LastIndex(content, "FROM "):]) {
			if !strings.HasPrefix(line, "COPY ") {
				lines = append(lines, line)
			}
		}
		return lines
	}
	stage := finalStage("Dockerfile")
	if diff := cmp.Diff(stage, finalStage("hack/archive.Dockerfile")); diff != "" || stage[1] != "USER 65532:65532\n" {
		t.Errorf("%q\n%s", stage, diff)
	}
}
