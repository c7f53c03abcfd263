package gate

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/capz-doctor/capz-doctor/internal/diagnosis/code"
	"github.com/capz-doctor/capz-doctor/internal/diagnosis/finding"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

// Waiver keeps matching findings from failing a run. Its code and selectors are globs; an empty selector matches all.
type Waiver struct {
	Code, Namespace, Cluster, Pool string
	Reason                         string
	// Expires is the last day on which it holds; zero means never.
	Expires time.Time
	// Source is empty for a flag.
	Source report.Source
}

// ParseIgnore reads CODE[=NAMESPACE/POOL].
func ParseIgnore(text string) (Waiver, error) {
	code, where, scoped := strings.Cut(text, "=")
	w := Waiver{Code: code, Reason: "--ignore " + text}
	if scoped {
		var both bool
		if w.Namespace, w.Pool, both = strings.Cut(where, "/"); !both || w.Namespace == "" || w.Pool == "" || strings.Contains(w.Pool, "/") {
			return w, fmt.Errorf("--ignore %s: write it as CODE or CODE=NAMESPACE/POOL, with * for any", text)
		}
	}
	if err := w.validate(); err != nil {
		return w, fmt.Errorf("--ignore: %w", err)
	}
	return w, nil
}

func (w Waiver) validate() error {
	for _, pattern := range []string{w.Code, w.Namespace, w.Cluster, w.Pool} {
		if _, err := path.Match(pattern, ""); err != nil {
			return fmt.Errorf("%q is not a valid glob", pattern)
		}
	}
	switch {
	case w.Code == "":
		return errors.New("a waiver needs a code; capz-doctor explain lists them")
	case w.Code == "gap" || w.Code == "gaps" || w.Code == "unknown":
		return errors.New("a gap cannot be waived; close it, or pass --allow-incomplete")
	case !slices.ContainsFunc(code.All(), func(code string) bool { return matches(w.Code, code) }):
		return finding.UnknownCode(w.Code)
	}
	return nil
}

func matches(pattern, value string) bool {
	matched, _ := path.Match(pattern, value) // validate has refused bad patterns
	return pattern == "" || matched
}

func (w Waiver) covers(f report.Finding) bool {
	return matches(w.Code, f.Code) && matches(w.Namespace, f.Namespace) && matches(w.Cluster, f.Cluster) && matches(w.Pool, f.Pool)
}

func (w Waiver) String() string {
	if w.Namespace+w.Cluster+w.Pool == "" {
		return w.Code
	}
	return w.Code + " on " + cmp.Or(w.Namespace, "*") + "/" + cmp.Or(w.Cluster, "*") + "/" + cmp.Or(w.Pool, "*")
}

// waive marks the findings that a waiver covers, and adds a finding for each waiver that does nothing.
func waive(r *report.Report, waivers []Waiver, today time.Time) {
	remarks := &finding.List{Analysis: report.AnalysisWaivers}
	for _, w := range waivers {
		var remark *finding.Draft
		switch {
		case !w.Expires.IsZero() && !today.Before(w.Expires.AddDate(0, 0, 1)):
			remark = remarks.Add(code.WaiverExpired, report.Warning, "the waiver for %s expired on %s, and no longer waives", w, w.Expires.Format(time.DateOnly))
		case !slices.ContainsFunc(r.Findings, w.covers):
			remark = remarks.Add(code.WaiverUnused, report.Info, "the waiver for %s is unused: it matches no finding", w)
		}
		if remark != nil {
			remark.Variant, remark.Detail, remark.Source = w.String(), "Its reason: "+w.Reason, w.Source
			continue
		}
		for i, f := range r.Findings {
			if w.covers(f) && !f.Waived {
				r.Findings[i].Waived, r.Findings[i].WaiverReason = true, w.Reason
			}
		}
	}
	r.Findings = append(r.Findings, remarks.Finish(today)...)
}
