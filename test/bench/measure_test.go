//go:build bench

package bench

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/capz-doctor/capz-doctor/pkg/report"
	"github.com/capz-doctor/capz-doctor/test/support/fleetgen"
	"github.com/capz-doctor/capz-doctor/test/support/scenario"
)

// settled is a time at which a generated fleet is a day old.
const settled = "2026-01-06T08:00:00Z"

var binary string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "capz-doctor-bench-")
	if err == nil {
		if binary, err = scenario.Build(dir); err == nil {
			m.Run()
		}
		os.RemoveAll(dir)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// fleetOf has 20 instances in each pool.
func fleetOf(pools int) fleetgen.Fleet { return fleetgen.Fleet{Pools: pools, Instances: 20} }

func check(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func tool(b *testing.B, name, install string) string {
	b.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		b.Fatalf("this benchmark needs %s: %s", name, install)
	}
	return path
}

func kubectl(b *testing.B) string {
	b.Helper()
	return tool(b, filepath.Join(os.Getenv("KUBEBUILDER_ASSETS"), "kubectl"), "run make bench, which installs it")
}

// cost is what one run of a program took.
type cost struct {
	// seconds is wall-clock time, and cpu the program's own share of it.
	seconds, cpu, megabytes float64
	// output is the file that holds its standard output.
	output string
}

// measure runs a program under GNU time. The kernel's own figure for a child of this process would include this process's memory.
func measure(b *testing.B, env []string, program ...string) cost {
	b.Helper()
	dir := b.TempDir()
	peak := filepath.Join(dir, "peak")
	output, err := os.Create(filepath.Join(dir, "output"))
	check(b, err)
	defer output.Close()
	var stderr bytes.Buffer
	command := exec.Command(tool(b, "time", "install GNU time (Debian: apt install time)"), append([]string{"-f", "%M", "-o", peak}, program...)...)
	command.Env = append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir}, env...)
	command.Stdout, command.Stderr = output, &stderr

	started := time.Now()
	if err := command.Run(); err != nil {
		b.Fatalf("%.200s: %v: %s", strings.Join(program, " "), err, &stderr)
	}
	took := time.Since(started)
	text, err := os.ReadFile(peak)
	check(b, err)
	kibibytes, err := strconv.ParseFloat(strings.TrimSpace(string(text)), 64)
	check(b, err)
	return cost{took.Seconds(), (command.ProcessState.UserTime() + command.ProcessState.SystemTime()).Seconds(), kibibytes * 1024 / 1e6, output.Name()}
}

// inTurns runs each program in turn, several times, and returns each one's median time and highest memory.
func inTurns(rounds int, programs ...func() cost) []cost {
	runs := make([][]cost, len(programs))
	for range rounds {
		for i, program := range programs {
			runs[i] = append(runs[i], program())
		}
	}
	typical := make([]cost, len(programs))
	for i, costs := range runs {
		slices.SortFunc(costs, func(a, b cost) int { return cmp.Compare(a.seconds, b.seconds) })
		typical[i] = costs[rounds/2]
		for _, c := range costs {
			typical[i].megabytes = max(typical[i].megabytes, c.megabytes)
		}
	}
	return typical
}

// doctor measures a command, and makes sure that it saw the whole fleet, in Azure too if azure is set.
func doctor(b *testing.B, fleet fleetgen.Fleet, azure bool, env []string, args ...string) cost {
	b.Helper()
	c := measure(b, env, append(append([]string{binary}, args...), "--now", settled, "-o", "json")...)
	text, err := os.ReadFile(c.output)
	check(b, err)
	var r report.Report
	check(b, json.Unmarshal(text, &r))
	seen := 0
	for _, pool := range r.Pools {
		for _, instance := range pool.Instances {
			if instance.Machine != "" && azure == (instance.VM == report.Present) {
				seen++
			}
		}
	}
	for _, machine := range r.Machines {
		if azure == (machine.PowerState != "") {
			seen++
		}
	}
	if all := fleet.Pools*fleet.Instances + fleet.StandaloneVMs(); seen != all {
		b.Fatalf("the report has %d machines of %d", seen, all)
	}
	return c
}

// atMost reports a figure, and says so if it misses its target.
func atMost(b *testing.B, figure, target float64, unit string) {
	b.Helper()
	b.ReportMetric(figure, unit)
	if figure > target {
		b.Logf("MISSED: %s is %.3g, and should be at most %g", unit, figure, target)
	}
}

// reportOwn replaces ns/op, which would count the reference tool as well.
func reportOwn(b *testing.B, c cost) {
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(c.seconds, "s")
	b.ReportMetric(c.cpu, "cpu-s")
	b.ReportMetric(c.megabytes, "MB")
}
