package scenario

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// Build compiles capz-doctor into dir, as make build does, and returns its path.
func Build(dir string) (string, error) {
	binary := filepath.Join(dir, "capz-doctor")
	build := exec.Command("go", "build", "-o", binary, "github.com/capz-doctor/capz-doctor/cmd/capz-doctor")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building capz-doctor: %w\n%s", err, output)
	}
	return binary, nil
}
