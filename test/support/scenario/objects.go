package scenario

import (
	"testing"
	"time"
)

// Objects returns the management cluster that one file holds, with nothing in Azure.
func Objects(tb testing.TB, file string, now time.Time) *Fleet {
	tb.Helper()
	f := &Fleet{tb: tb, Now: now}
	f.Objects = f.items(file)
	return f
}
