// Package contract holds what others build on: the report's schema, the Go API, the flags and the exit codes.
package contract

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/capz-doctor/capz-doctor/internal/cli"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

const root = "../.."

type outcome struct {
	code           int
	stdout, stderr string
}

func run(t *testing.T, args ...string) outcome { return runWith(t, nil, args...) }

func runWith(t *testing.T, env map[string]string, args ...string) outcome {
	t.Helper()
	var stdout, stderr bytes.Buffer
	code := cli.Run(t.Context(), cli.Environment{
		Args: append([]string{"capz-doctor"}, args...), Stdin: strings.NewReader(""), Stdout: &stdout, Stderr: &stderr,
		Getenv: func(name string) string { return env[name] },
		Now:    func() time.Time { return time.Date(2026, time.December, 26, 0, 0, 0, 0, time.UTC) },
	})
	return outcome{code, stdout.String(), stderr.String()}
}

func (o outcome) report(t *testing.T) report.Report {
	t.Helper()
	var r report.Report
	if err := json.Unmarshal([]byte(o.stdout), &r); err != nil {
		t.Fatalf("exit %d, no report: %v\n%s", o.code, err, o.stderr)
	}
	return r
}

func capture(name string) string { return filepath.Join(root, "testdata", "captures", name) }

func read(t *testing.T, path ...string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func write(t *testing.T, path, content string) string {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func lastLine(text string) string {
	text = strings.TrimSuffix(text, "\n")
	return text[strings.LastIndex(text, "\n")+1:]
}
