package checks

import (
	"slices"

	"github.com/capz-doctor/capz-doctor/internal/diagnosis/code"
	"github.com/capz-doctor/capz-doctor/internal/diagnosis/finding"
	"github.com/capz-doctor/capz-doctor/internal/fleet"
	"github.com/capz-doctor/capz-doctor/internal/rules/release"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

var knownBugCheck = check{codes: []string{code.KnownBug}, cluster: checkKnownBugs}

func checkKnownBugs(r *run, c *fleet.Cluster) {
	installed := map[release.Product]string{release.CAPZ: r.Installed.Version, release.Core: r.fleet.Install.Core}
	for _, bug := range release.Bugs {
		if version := installed[bug.Product]; bug.In(version) {
			for _, exposure := range r.fleet.Exposures(bug, c, r.Installed) {
				r.KnownBug(bug, version, exposure)
			}
		}
	}
}

// showsBug holds where a finding quotes the failure that a known bug causes.
func showsBug(bug, symptom *finding.Draft) bool {
	if bug.Symptom == nil || symptom.Code == code.KnownBug {
		return false
	}
	return symptom.AzureError != nil && bug.Symptom.MatchString(symptom.AzureError.Code+" "+symptom.AzureError.Message) ||
		slices.ContainsFunc(symptom.Evidence, func(e report.Evidence) bool { return bug.Symptom.MatchString(e.Value) })
}
