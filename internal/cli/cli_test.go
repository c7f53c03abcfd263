package cli_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/capz-doctor/capz-doctor/internal/cli"

	"github.com/capz-doctor/capz-doctor/test/support/testfleet"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"capz-doctor": func() { os.Exit(cli.Main()) }})
}

// TestTranscripts runs testdata/*.txtar. Their "exits CODE ARGS..." runs the program and checks its exit code.
func TestTranscripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata", UpdateScripts: os.Getenv("UPDATE") != "",
		Setup: func(env *testscript.Env) error {
			for _, folder := range []string{"captures", "cases", "conformance"} {
				if err := os.Symlink(testfleet.Path(folder), filepath.Join(env.WorkDir, folder)); err != nil {
					return err
				}
			}
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": func(ts *testscript.TestScript, _ bool, args []string) {
			code := 0
			err := ts.Exec("capz-doctor", args[1:]...)
			if exit, ok := errors.AsType[*exec.ExitError](err); ok {
				code, err = exit.ExitCode(), nil
			}
			if ts.Check(err); strconv.Itoa(code) != args[0] {
				ts.Fatalf("exit code %d, want %s", code, args[0])
			}
			if stderr := ts.ReadFile("stderr"); code == 1 && strings.Count(stderr, "\n") != 1 {
				ts.Fatalf("an error is one line, but got %q", stderr)
			}
		}},
	})
}
