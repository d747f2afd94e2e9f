// Command bench sends load to the built binary over loopback with real credentials, and prints each
// rate beside pgbench's on the same PostgreSQL in the same run. docs/performance.md has the method.
//
// A setup (setups.go) is a store, its data and a load profile. A case (cases*.go) is one measurement.
// The report has a row for each case of each setup. With --against, compare.go compares two builds instead.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"regexp"
	"syscall"
	"time"

	"github.com/alecthomas/kong"

	"perkwallet/e2e/testenv"
)

type options struct {
	Binary   string         `default:"bin/perkwallet" help:"The binary to measure."`
	Short    bool           `help:"Skip the large databases, the long run, 1,000 connections, two instances and most of SQLite, and time each case briefly."`
	Setup    *regexp.Regexp `default:"." help:"Run the setups whose names match."`
	Case     *regexp.Regexp `default:"." help:"Run the cases whose names match."`
	Duration time.Duration  `default:"4s" help:"How long each primary case is measured. Other cases get a quarter of it."`
	Pgbench  bool           `default:"true" negatable:"" help:"Measure pgbench, for the ratios."`
	Postgres []string       `placeholder:"NAME=VALUE" help:"Settings for PostgreSQL, which otherwise has its defaults."`

	Comparison comparisonOptions `embed:"" group:"Comparing two builds"`
}

func main() {
	var o options
	parsed := kong.Parse(&o)
	if o.Short {
		o.Duration = time.Second
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := runBenchmarks(ctx, o)
	stop()
	parsed.FatalIfErrorf(err)
}

func runBenchmarks(ctx context.Context, o options) (err error) {
	postgres, err := testenv.StartPostgres(o.Postgres...)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, postgres.Stop()) }()
	if o.Comparison.Against != "" {
		return compareBuilds(ctx, o, postgres)
	}
	table := &report{out: os.Stdout, routeCoverage: map[string]bool{}}
	defer table.printTable()
	runPgbench := func() error {
		if !o.Pgbench {
			return nil
		}
		rates, err := measurePgbench(ctx, postgres)
		table.pgbenchRuns = append(table.pgbenchRuns, rates)
		return err
	}
	if err := runPgbench(); err != nil {
		return err
	}
	for _, s := range setups {
		selected := s.selectCases(o)
		if len(selected) == 0 {
			continue
		}
		if err := runSetup(ctx, o, postgres, s, selected, table); err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
	}
	return errors.Join(runPgbench(), table.checkResults(o))
}

func runSetup(ctx context.Context, o options, postgres *testenv.Postgres, s setup, selected []benchCase, table *report) (err error) {
	f, err := newFixture(ctx, o.Binary, s, postgres)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, f.close()) }()
	if err := table.registerRoutes(ctx, f); err != nil {
		return err
	}
	for _, c := range selected {
		f.duration = o.Duration
		if !c.isPrimary {
			f.duration /= 4
		}
		measured, err := c.measure(ctx, f)
		if err = errors.Join(err, ctx.Err()); err != nil {
			return fmt.Errorf("%s: %w", c.name, err)
		}
		table.addRow(s, c, measured)
	}
	return nil
}
