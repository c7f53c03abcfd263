// Package snapshot loads saved state, for packages inspect and plan to analyse.
package snapshot

import (
	"context"
	"io"
	"time"

	"github.com/capz-doctor/capz-doctor/internal/source/files"
	"github.com/capz-doctor/capz-doctor/internal/state"
)

// Snapshot is one observation of a fleet. It is opaque, and safe for concurrent use.
type Snapshot state.Sealed

// Options adjusts Load. The zero value is ready to use.
type Options struct {
	// Stdin is read for the path "-".
	Stdin io.Reader
	// MaxInputSize bounds each file in bytes, also after gunzip. Zero means 512 MiB.
	MaxInputSize int64
	// Now is the time to measure ages against. Zero means a stored snapshot's
	// own time, else the newest file's, else the clock.
	Now time.Time
	// NoAzure leaves out what the files hold of Azure.
	NoAzure bool
	// Manifests is for the proposed manifests of a plan, which need not hold a CAPZ object.
	Manifests bool
	// AllowUnrelated lets the manifests hold nothing of Cluster API or CAPZ, for a plan with OnlyChanged.
	AllowUnrelated bool
}

// Load reads what the command line's -f does: kubectl and az output, manifests,
// folders of those, or a stored snapshot. It touches no network.
func Load(ctx context.Context, paths []string, options Options) (*Snapshot, error) {
	st, err := files.Load(ctx, paths, files.Options{
		Stdin: options.Stdin, MaxSize: options.MaxInputSize, Fragments: options.Manifests, AllowUnrelated: options.AllowUnrelated,
	})
	if err != nil {
		return nil, err
	}
	if options.NoAzure {
		st = st.WithoutAzure()
	}
	return (*Snapshot)(state.Seal(st.At(options.Now, time.Now()))), nil
}
