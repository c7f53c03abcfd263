// Package demo embeds a sample fleet: four clusters on CAPZ v1.17.2. Three hold an
// incident that real controllers went through against a mock of Azure. The fourth,
// shop, is model-written: its control plane and its MachineDeployment each lack a node.
package demo

import (
	"context"
	"embed"
	"time"

	"github.com/capz-doctor/capz-doctor/internal/source/files"
	"github.com/capz-doctor/capz-doctor/internal/state"
)

//go:embed fleet
var fleet embed.FS

// recordedAt is when the last of the incidents was recorded.
var recordedAt = time.Date(2026, time.December, 25, 12, 27, 43, 0, time.UTC)

// Load reads the sample fleet as any folder is read.
func Load(ctx context.Context) (*state.State, error) {
	st, err := files.LoadFS(ctx, fleet, files.Options{})
	if err != nil {
		return nil, err
	}
	st.Origin, st.ObservedAt, st.TimeSource = state.OriginDemo, recordedAt, state.TimeDemo
	return st, nil
}
