// Package metrics gives a fleet's findings and node counts to Prometheus.
package metrics

import (
	"cmp"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/prometheus/common/expfmt"

	"github.com/capz-doctor/capz-doctor/pkg/report"
)

// Fleet is what the gauges say at one time.
type Fleet struct {
	Findings []report.Finding
	Groups   []report.Group
	Gaps     int
	// LastSuccess is when everything was last read, or zero if it never was.
	LastSuccess time.Time
}

// Whole reports whether no read behind the report failed.
func Whole(r *report.Report) bool {
	return !slices.ContainsFunc(r.Gaps, func(gap report.Gap) bool { return gap.Kind == report.GapRead })
}

// Write gives one report's gauges in the text format, for a textfile collector.
func Write(w io.Writer, r *report.Report) error {
	fleet := Fleet{Findings: r.Findings, Groups: r.Groups(), Gaps: len(r.Gaps)}
	if Whole(r) {
		fleet.LastSuccess = r.ObservedAt
	}
	registry := prometheus.NewRegistry()
	registry.MustRegister(fleet.gauges()...)
	families, err := registry.Gather()
	if err != nil {
		return err
	}
	for _, family := range families {
		if _, err := expfmt.MetricFamilyToText(w, family); err != nil {
			return err
		}
	}
	return nil
}

// gauges makes new ones each time, so that a scrape never sees half of a read, or a series that has ended.
func (f Fleet) gauges() []prometheus.Collector {
	findings := gauge("findings", "Open findings. class is that of Azure's error, if there is one.",
		"code", "severity", "namespace", "cluster", "group", "waived", "class")
	for _, finding := range f.Findings {
		class := cmp.Or(finding.AzureError, &report.AzureError{}).Class
		series(findings, finding.Code, string(finding.Severity), finding.Namespace, finding.Cluster,
			cmp.Or(finding.Group, finding.Pool), strconv.FormatBool(finding.Waived), class).Inc()
	}
	desired := gauge("nodes_desired", "Nodes that a group asks for.", "namespace", "cluster", "group", "kind")
	usable := gauge("nodes_usable", "Nodes of a group that are Ready, running and open to pods.", "namespace", "cluster", "group", "kind")
	for _, g := range f.Groups {
		// A count that is not known has no series.
		if g.Desired != nil {
			series(desired, g.Namespace, g.Cluster, g.Name, g.Kind).Set(float64(*g.Desired))
		}
		if g.Usable != nil {
			series(usable, g.Namespace, g.Cluster, g.Name, g.Kind).Set(float64(*g.Usable))
		}
	}
	gaps := gauge("gaps", "Things that should have been read or decided, and were not.")
	series(gaps).Set(float64(f.Gaps))
	return []prometheus.Collector{findings, desired, usable, gaps, lastSuccess(f.LastSuccess)}
}

func lastSuccess(at time.Time) prometheus.Collector {
	success := gauge("last_success_timestamp_seconds", "When the fleet was last read with no failed read, or 0.")
	series(success).Set(float64(max(at.Unix(), 0)))
	return success
}

func gauge(name, help string, labels ...string) *prometheus.GaugeVec {
	return prometheus.NewGaugeVec(prometheus.GaugeOpts{Namespace: "capz_doctor", Name: name, Help: help}, labels)
}

// notInName matches what no Kubernetes name holds. It can come only from a file, and may be unsafe in a log.
var notInName = regexp.MustCompile(`[^A-Za-z0-9._-]`)

func series(gauge *prometheus.GaugeVec, values ...string) prometheus.Gauge {
	for i, value := range values {
		values[i] = notInName.ReplaceAllString(value, "_")
	}
	return gauge.WithLabelValues(values...)
}

// Exporter serves the gauges of the last Set. The zero value has read nothing yet.
type Exporter struct {
	current atomic.Pointer[[]prometheus.Collector]
}

// Set replaces every gauge at once.
func (e *Exporter) Set(f Fleet) { e.current.Store(new(f.gauges())) }

// Describe implements prometheus.Collector. It names nothing, as the series come and go.
func (e *Exporter) Describe(chan<- *prometheus.Desc) {}

// Collect implements prometheus.Collector.
func (e *Exporter) Collect(out chan<- prometheus.Metric) {
	// Before the first read, "no gaps" would be a false all-clear.
	for _, gauge := range *cmp.Or(e.current.Load(), &[]prometheus.Collector{lastSuccess(time.Time{})}) {
		gauge.Collect(out)
	}
}

// Handler serves /metrics and /healthz. The latter passes during an outage too, which a restart would not cure.
func (e *Exporter) Handler() http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(e, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok\n") })
	return mux
}
