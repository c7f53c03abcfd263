package remedy_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/capz-doctor/capz-doctor/internal/diagnosis/remedy"
)

func TestTheShellGetsEachWordAsItIs(t *testing.T) {
	values := []string{"plain", "", "two words", "it's", `"$HOME"`, "`id`", "a;b|c&", "*", "~", "a::b##c", `back\slash`, "{a,b}"}
	out, err := exec.Command("sh", "-c", remedy.New("printf", `%s\0`).With(values...).String()).Output()
	if got := strings.Split(strings.TrimSuffix(string(out), "\x00"), "\x00"); err != nil || !slices.Equal(got, values) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAnUnsetVariableStopsTheCommand(t *testing.T) {
	command := remedy.New("echo").WithVariable("1st.cluster-$(x)_CONTEXT").String()
	if want := `echo "${_1ST_CLUSTER_X_CONTEXT:?}"`; command != want {
		t.Errorf("got %s, want %s", command, want)
	}
	if out, err := exec.Command("sh", "-c", command).Output(); err == nil {
		t.Errorf("it ran, and printed %q", out)
	}
}
