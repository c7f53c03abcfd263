package capz

import (
	"strings"

	"github.com/capz-doctor/capz-doctor/internal/state"
)

// Spot reports whether VMs made from the spec are Spot VMs. CAPZ goes by the
// presence of spotVMOptions; Azure's priority speaks for VMs whose spec was not read, or has changed.
func Spot(spec state.VMSpec, priority string) bool {
	return spec.SpotVMOptions != nil || strings.EqualFold(priority, "Spot")
}
