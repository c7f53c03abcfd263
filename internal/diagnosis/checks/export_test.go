package checks

import (
	"slices"

	"github.com/capz-doctor/capz-doctor/internal/fleet"
)

// Declared returns each check's codes.
func Declared() [][]string {
	var codes [][]string
	for _, c := range all {
		codes = append(codes, c.codes)
	}
	return codes
}

// RunAlone runs the check at an index of Declared, and returns the codes that it raised.
func RunAlone(at int, f *fleet.Fleet, options Options) []string {
	var codes []string
	for _, d := range all[at].run(f, fleet.NewLedger(f), options) {
		codes = append(codes, d.Code)
	}
	return codes
}

// ReverseOrder turns the list of checks round.
func ReverseOrder() { slices.Reverse(all) }
