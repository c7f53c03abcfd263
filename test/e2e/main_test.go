//go:build e2e

package e2e

import (
	"errors"
	"fmt"
	"os"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/capz-doctor/capz-doctor/test/support/scenario"
	"github.com/capz-doctor/capz-doctor/test/support/testcluster"
)

var (
	binary string
	// While one server is the management cluster, the other is the workload cluster.
	v1beta1Server, v1beta2Server *testcluster.Cluster
)

func TestMain(m *testing.M) {
	if err := runAll(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func runAll(m *testing.M) (err error) {
	dir, err := os.MkdirTemp("", "capz-doctor-e2e-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	var starting errgroup.Group
	starting.Go(func() (err error) { binary, err = scenario.Build(dir); return err })
	starting.Go(func() (err error) {
		if v1beta1Server, err = testcluster.Start(testcluster.V1beta1); err == nil {
			v1beta2Server, err = testcluster.Start(testcluster.V1beta2)
		}
		return err
	})
	if err = starting.Wait(); err == nil {
		m.Run()
	}
	for _, server := range []*testcluster.Cluster{v1beta1Server, v1beta2Server} {
		if server != nil {
			err = errors.Join(err, server.Stop())
		}
	}
	return err
}

func eachVersion(t *testing.T, test func(t *testing.T, v1beta1 bool)) {
	t.Run(testcluster.V1beta1, func(t *testing.T) { test(t, true) })
	t.Run(testcluster.V1beta2, func(t *testing.T) { test(t, false) })
}
