// Package metrics exposes the service's state to Prometheus. No label holds a user's text or id.
package metrics

import (
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"perkwallet/application"
	"perkwallet/application/pipeline"
	"perkwallet/domain"
)

// maxConcurrentScrapes bounds concurrent scrapes, each of which reads the database.
const maxConcurrentScrapes = 4

// Metrics counts requests and commits, and serves every metric.
type Metrics struct {
	http.Handler
	registry        *prometheus.Registry
	requests        *prometheus.CounterVec
	latency         *prometheus.HistogramVec
	unpricedReplies *prometheus.CounterVec
}

// New registers the metrics.
func New(p *pipeline.Pipeline, services application.Services) *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), gaugeCollector{p, services})
	factory := promauto.With(registry)

	groupSizes := factory.NewHistogram(prometheus.HistogramOpts{
		Name: "perkwallet_group_size", Help: "Commands in each committed transaction.", Buckets: prometheus.ExponentialBuckets(1, 2, 9),
	})
	p.OnCommit(func(_ domain.AppCode, commands int) {
		if commands > 0 {
			groupSizes.Observe(float64(commands))
		}
	})
	return &Metrics{
		Handler:  promhttp.HandlerFor(registry, promhttp.HandlerOpts{MaxRequestsInFlight: maxConcurrentScrapes}),
		registry: registry,
		requests: factory.NewCounterVec(prometheus.CounterOpts{
			Name: "perkwallet_requests_total", Help: "Requests answered, by route and by the code of the answer.",
		}, []string{"method", "route", "code"}),
		unpricedReplies: factory.NewCounterVec(prometheus.CounterOpts{
			Name: "perkwallet_unpriced_replies_total", Help: "Held replies stored without a charge because their model had no price.",
		}, []string{"app_code"}),
		latency: factory.NewHistogramVec(prometheus.HistogramOpts{
			Name: "perkwallet_request_duration_seconds", Help: "Time to answer a request.",
			Buckets: []float64{.001, .0025, .005, .01, .025, .05, .1, .25, 1, 5},
		}, []string{"method", "route"}),
	}
}

// CountUnpricedReply counts one reply that was stored without a charge.
func (m *Metrics) CountUnpricedReply(app domain.AppCode) {
	m.unpricedReplies.WithLabelValues(string(app)).Inc()
}

// Observe records one request.
func (m *Metrics) Observe(method, route, code string, duration time.Duration) {
	m.requests.WithLabelValues(method, route, code).Inc()
	m.latency.WithLabelValues(method, route).Observe(duration.Seconds())
}

// RegisterDroppedLogLines exports the number of log lines that were dropped, as getCount reports it.
func (m *Metrics) RegisterDroppedLogLines(getCount func() int64) {
	m.registry.MustRegister(prometheus.NewCounterFunc(prometheus.CounterOpts{
		Name: "perkwallet_log_lines_dropped_total", Help: "Log lines that were dropped because standard error did not accept them in time.",
	}, func() float64 { return float64(getCount()) }))
}
