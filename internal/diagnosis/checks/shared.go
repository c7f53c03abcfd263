package checks

import (
	"github.com/capz-doctor/capz-doctor/internal/diagnosis/code"
	"github.com/capz-doctor/capz-doctor/internal/fleet"
)

var sharedCheck = check{codes: []string{code.ScaleSetShared}, pool: func(r *run, pool *fleet.Pool) { r.SharedScaleSet(pool) }}
