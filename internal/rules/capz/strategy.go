package capz

import (
	"cmp"
	"fmt"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/capz-doctor/capz-doctor/internal/rules/release"
	"github.com/capz-doctor/capz-doctor/internal/state"
)

// The delete policies. CAPZ shuffles for any other value.
const (
	Oldest = "Oldest"
	Newest = "Newest"
	Random = "Random"
)

// Strategy is a pool's rolling update in whole numbers.
type Strategy struct {
	MaxSurge       int
	MaxUnavailable int
	DeletePolicy   string
}

// inCode is what CAPZ does for a strategy with no rollingUpdate, which the CRD does not fill in.
var inCode = release.Strategy{MaxSurge: "1", MaxUnavailable: "0", DeletePolicy: Random}

// ResolveStrategy applies the CRD's defaults and scales percentages: up for
// maxSurge, down for maxUnavailable.
func ResolveStrategy(spec *state.Strategy, defaults release.Strategy, replicas int) (Strategy, error) {
	var rolling state.RollingUpdate
	switch {
	case spec == nil:
	case spec.RollingUpdate == nil || spec.Type != "" && spec.Type != "RollingUpdate":
		defaults = inCode
	default:
		rolling = *spec.RollingUpdate
	}
	surge, err := scaled("maxSurge", rolling.MaxSurge, defaults.MaxSurge, replicas, true)
	if err != nil {
		return Strategy{}, err
	}
	unavailable, err := scaled("maxUnavailable", rolling.MaxUnavailable, defaults.MaxUnavailable, replicas, false)
	return Strategy{surge, unavailable, cmp.Or(rolling.DeletePolicy, defaults.DeletePolicy, Random)}, err
}

func scaled(field string, value *intstr.IntOrString, fallback string, replicas int, roundUp bool) (int, error) {
	if value == nil {
		if fallback == "" {
			return 0, fmt.Errorf("the release's default for %s is not known", field)
		}
		value = new(intstr.Parse(fallback))
	}
	n, err := intstr.GetScaledValueFromIntOrPercent(value, replicas, roundUp)
	if err != nil {
		return 0, fmt.Errorf("%s %q is neither a number nor a percentage", field, value.String())
	}
	return n, nil
}
