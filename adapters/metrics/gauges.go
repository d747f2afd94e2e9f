package metrics

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"perkwallet/application"
	"perkwallet/application/pipeline"
)

// scrapeTimeout is within Prometheus's default of ten seconds.
const scrapeTimeout = 5 * time.Second

var (
	queueDepth     = prometheus.NewDesc("perkwallet_queue_depth", "Commands or queries waiting for a worker.", []string{"queue"}, nil)
	databaseUp     = prometheus.NewDesc("perkwallet_database_up", "1 if this scrape could read the database.", nil, nil)
	sinkLagEvents  = prometheus.NewDesc("perkwallet_sink_lag_events", "Events that a sink has yet to pass.", []string{"app_code", "sink"}, nil)
	sinkLagSeconds = prometheus.NewDesc("perkwallet_sink_lag_seconds", "Age of the oldest of those events.", []string{"app_code", "sink"}, nil)
	sinkParked     = prometheus.NewDesc("perkwallet_sink_parked_events", "Events that a sink's receiver has rejected.", []string{"app_code", "sink"}, nil)
	rebateRunAge   = prometheus.NewDesc("perkwallet_rebate_run_age_seconds",
		"Time since the midnight of the last finished rebate run, for apps whose program is active.", []string{"app_code"}, nil)
)

// gaugeCollector reads the gauges at each scrape. Those that come from the database are the same on every instance.
type gaugeCollector struct {
	pipeline *pipeline.Pipeline
	services application.Services
}

func (gaugeCollector) Describe(out chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{queueDepth, databaseUp, sinkLagEvents, sinkLagSeconds, sinkParked, rebateRunAge} {
		out <- desc
	}
}

type gaugeSetter func(desc *prometheus.Desc, value float64, labels ...string)

func (g gaugeCollector) Collect(out chan<- prometheus.Metric) {
	set := func(desc *prometheus.Desc, value float64, labels ...string) {
		out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, labels...)
	}
	commands, queries := g.pipeline.GetQueueDepth()
	set(queueDepth, float64(commands), "commands")
	set(queueDepth, float64(queries), "queries")

	ctx, cancel := context.WithTimeout(context.Background(), scrapeTimeout)
	defer cancel()
	if err := g.collectApps(ctx, set); err != nil {
		set(databaseUp, 0)
	} else {
		set(databaseUp, 1)
	}
}

// collectApps makes two queries, however many apps there are.
func (g gaugeCollector) collectApps(ctx context.Context, set gaugeSetter) error {
	sinksByApp, err := g.services.Sinks.ReportAllApps(ctx)
	if err != nil {
		return err
	}
	for app, sinks := range sinksByApp {
		for _, sink := range sinks {
			labels := []string{string(app), sink.SinkID.String()}
			set(sinkLagEvents, float64(sink.Lag), labels...)
			set(sinkLagSeconds, float64(sink.LagMs)/1000, labels...)
			set(sinkParked, float64(sink.Parked), labels...)
		}
	}
	ages, err := g.services.Rebates.GetRunAges(ctx)
	for app, age := range ages {
		set(rebateRunAge, age.Seconds(), string(app))
	}
	return err
}
