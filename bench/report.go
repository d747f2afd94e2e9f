package main

import (
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// report collects a row for each case, and prints them as a Markdown table.
type report struct {
	out  io.Writer
	rows []reportRow
	// pgbenchRuns are pgbench's rates before and after the cases. A shared machine's speed drifts,
	// so ratios use the higher rate.
	pgbenchRuns []pgbenchRates
	// routeCoverage maps each route of the OpenAPI document to whether a case has requested it.
	routeCoverage map[string]bool
	failureCount  int
}

type reportRow struct {
	setup     setup
	benchCase benchCase
	rate      float64
	p50, p99  time.Duration
	memoryMB  int
	note      string
}

func (r *report) addRow(s setup, c benchCase, measured result) {
	if measured.failureCount > 0 {
		r.failureCount += measured.failureCount
		measured.note += fmt.Sprintf(" %d failures, not counted: %.200v", measured.failureCount, measured.firstError)
	}
	r.rows = append(r.rows, reportRow{s, c, measured.computeRate(), measured.computePercentile(0.5), measured.computePercentile(0.99), measured.memoryMB, measured.note})
	fmt.Fprintf(os.Stderr, "%s: %s: %.0f/s, p50 %.1f ms %s\n", s.name, c.name, measured.computeRate(), toMillis(measured.computePercentile(0.5)), measured.note)
	for _, route := range measured.routes {
		r.routeCoverage[route] = true
	}
}

func (r *report) printTable() {
	best, first := pgbenchRates{}, map[string]float64{}
	for _, rates := range r.pgbenchRuns {
		r.printf("pgbench: %s\n", rates)
		best = pgbenchRates{tpcb: max(best[tpcb], rates[tpcb]), selectOnly: max(best[selectOnly], rates[selectOnly])}
	}
	r.printf("\n| Setup | Case | Per second | p50 ms | p99 ms | MB | × pgbench | Goal | × first | Note |\n|---|---|--:|--:|--:|--:|--:|--:|--:|---|\n")
	for _, row := range r.rows {
		var rate, ratio, goal, relativeRate string
		if c := row.benchCase; c.reference != "" {
			rate = fmt.Sprintf("%.0f", row.rate)
			if firstRate, found := first[c.name]; found {
				relativeRate = fmt.Sprintf("%.2f", row.rate/firstRate)
			} else {
				first[c.name] = row.rate
			}
		}
		if reference := best[row.benchCase.reference]; reference > 0 {
			ratio = fmt.Sprintf("%.2f %s", row.rate/reference, strings.ToUpper(string(row.benchCase.reference[:1])))
		}
		if row.setup.hasTargets() && row.benchCase.targetRatio > 0 {
			goal = fmt.Sprint(row.benchCase.targetRatio)
		}
		r.printf("| %s | %s | %s | %.1f | %.1f | %d | %s | %s | %s | %s |\n",
			row.setup.name, row.benchCase.name, rate, toMillis(row.p50), toMillis(row.p99), row.memoryMB, ratio, goal, relativeRate, row.note)
	}
	r.printf("\nT is tpcb-like and S is select-only. × first compares a rate with the case's first row.\n")
}

// registerRoutes adds the service's routes to routeCoverage.
func (r *report) registerRoutes(ctx context.Context, f *fixture) error {
	document, err := f.fetchPage(ctx, http.DefaultClient, "/openapi.json")
	toRoutePattern := strings.NewReplacer("{", ":", "}", "")
	for path, item := range gjson.GetBytes(document, "paths").Map() {
		for method := range item.Map() {
			route := strings.ToUpper(method) + " " + toRoutePattern.Replace(path)
			if _, known := r.routeCoverage[route]; !known {
				r.routeCoverage[route] = false
			}
		}
	}
	return err
}

// checkResults returns an error if a request failed, or if an unfiltered run did not cover a route.
func (r *report) checkResults(o options) error {
	maps.DeleteFunc(r.routeCoverage, func(_ string, isCovered bool) bool { return isCovered })
	if isFullRun := o.Setup.String() == "." && o.Case.String() == "."; isFullRun && len(r.routeCoverage) > 0 {
		return fmt.Errorf("no case covers these routes:\n%s", strings.Join(slices.Sorted(maps.Keys(r.routeCoverage)), "\n"))
	}
	if r.failureCount > 0 {
		return fmt.Errorf("%d requests failed", r.failureCount)
	}
	return nil
}

func (r *report) printf(format string, args ...any) { _, _ = fmt.Fprintf(r.out, format, args...) }

func toMillis(d time.Duration) float64 { return d.Seconds() * 1000 }
