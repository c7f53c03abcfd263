//go:build bench

package bench

import (
	"bufio"
	"errors"
	"io"
	"math"
	"net/http"
	"os/exec"
	"regexp"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/capz-doctor/capz-doctor/test/support/armsim"
	"github.com/capz-doctor/capz-doctor/test/support/fleetgen"
	"github.com/capz-doctor/capz-doctor/test/support/scenario"
)

// watch holds the last fifty of 500 rounds against the second fifty. ARM's bucket sets its pace.
func (c server) watch(b *testing.B) {
	fleet := scenario.Generated(b, fleetgen.Fleet{Pools: 1, Instances: 20})
	c.hold(b, fleet)
	for b.Loop() {
		arm, az := fleet.Serve(armsim.Options{}), armsim.StubAz(b, armsim.AzOptions{})
		command := exec.CommandContext(b.Context(), binary, "watch", "--interval", "1ms", "--listen", "127.0.0.1:0",
			"--kubeconfig", c.ReaderKubeconfig, "--azure-endpoint", arm.URL)
		command.Env = arm.Env(az)
		log, err := command.StderrPipe()
		check(b, err)
		check(b, command.Start())
		line, err := bufio.NewReader(log).ReadString('\n')
		check(b, err)
		address := regexp.MustCompile(`http://\S+`).FindString(line)

		// Both rise and fall within a round, so the lowest sample counts.
		lowest := func(from, to int) (heap, goroutines float64) {
			heap, goroutines = math.Inf(1), math.Inf(1)
			for round := 0; round < to; round = arm.Count(armsim.InstanceList) {
				if text := scrape(b, address); round >= from {
					heap, goroutines = min(heap, sample(b, text, "go_memstats_next_gc_bytes")), min(goroutines, sample(b, text, "go_goroutines"))
				}
				time.Sleep(50 * time.Millisecond)
			}
			return heap, goroutines
		}
		earlyHeap, earlyGoroutines := lowest(50, 100)
		lateHeap, lateGoroutines := lowest(450, 500)
		check(b, errors.Join(command.Process.Signal(syscall.SIGTERM), command.Wait()))
		b.ReportMetric(0, "ns/op")
		atMost(b, lateHeap/earlyHeap, 1.25, "x-heap")
		atMost(b, lateGoroutines-earlyGoroutines, 5, "more-goroutines")
		atMost(b, float64(len(az.Starts())), 1, "az-starts")
	}
}

func scrape(b *testing.B, address string) string {
	request, err := http.NewRequestWithContext(b.Context(), http.MethodGet, address, nil)
	check(b, err)
	response, err := http.DefaultClient.Do(request)
	check(b, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	check(b, err)
	return string(text)
}

func sample(b *testing.B, text, name string) float64 {
	value, err := strconv.ParseFloat(regexp.MustCompile(`(?m)^` + name + ` (\S+)$`).FindStringSubmatch(text)[1], 64)
	check(b, err)
	return value
}
