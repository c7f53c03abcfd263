package clusterapi

import (
	"testing"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/capz-doctor/capz-doctor/internal/state"
)

func TestEachReleaseHasItsTraits(t *testing.T) {
	for _, c := range []struct {
		trait         Core
		with, without []string
	}{
		{ComparesDNS, []string{"v1.4.0", "v1.5.7", "v1.6.3"}, []string{"v1.5.8", "v1.6.4", "v1.7.0"}},
		{ComparesHealthTimeout, []string{"v1.11.0-rc.0", "1.11.3"}, []string{"v1.10.10", "v1.11.4"}},
		{RollsAgainInSameSecond, []string{"v1.9.10", "v1.10.4"}, []string{"v1.9.11", "v1.10.5", "v1.11.0"}},
		{KnowsJoinByDiscovery, []string{"v1.14.2"}, []string{"v1.14.1"}},
	} {
		for want, versions := range map[bool][]string{true: c.with, false: c.without} {
			for _, version := range versions {
				if core, known := Find(version); !known || core.Has(c.trait) != want {
					t.Errorf("%s: known %v, has trait %b: %v", version, known, c.trait, !want)
				}
			}
		}
	}
	for _, row := range traits {
		if row.source == "" {
			t.Errorf("trait %b has no source", row.trait)
		}
	}
}

func TestAnUnknownCoreMayBeAnyReleaseFromItsFloor(t *testing.T) {
	for _, c := range []struct {
		version, floor string
		want           int
	}{{"v1.13.3", "", 1}, {"latest", "", 6}, {"v1.15.0", "v1.11.0", 4}, {"v2.0.0", "v1.13.3", 2}} {
		if got := Candidates(c.version, c.floor, ControlPlaneTraits); len(got) != c.want {
			t.Errorf("%s from %q: got %b, want %d candidates", c.version, c.floor, got, c.want)
		}
	}
}

func TestASafeReleaseLacksItsRoll(t *testing.T) {
	from, _ := Find("v1.10.10")
	for _, roll := range upgradeRolls {
		safe, known := Find(roll.Safe)
		for _, other := range RollsOnUpgrade(from, safe) {
			if !known || other.Trigger == roll.Trigger {
				t.Errorf("%s is not safe from: %s", roll.Safe, roll.Trigger)
			}
		}
	}
}

func TestPace(t *testing.T) {
	for _, c := range []struct {
		surge, unavailable string
		waves, peak        int
	}{{"1", "0", 10, 11}, {"25%", "25%", 2, 13}, {"0", "5%", 10, 10}, {"100%", "0", 1, 20}} {
		rolling := &state.RollingUpdate{MaxSurge: new(intstr.Parse(c.surge)), MaxUnavailable: new(intstr.Parse(c.unavailable))}
		pace := DeploymentPace(&state.Strategy{RollingUpdate: rolling}, 10)
		if waves, peak := pace.Waves(10), pace.Peak(10, 10, 10); waves != c.waves || peak != c.peak {
			t.Errorf("%+v: got %d waves and a peak of %d", c, waves, peak)
		}
	}
}
