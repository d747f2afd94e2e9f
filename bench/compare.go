package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"perkwallet/e2e/testenv"
)

// comparisonOptions are the flags of a comparison of two builds.
type comparisonOptions struct {
	Against      string            `placeholder:"BINARY" help:"Compare --binary with this baseline build on PostgreSQL, instead of printing the report. Without --case, compare the primary cases."`
	BaselineCase map[string]string `placeholder:"CASE=BASELINE_CASE" help:"Run BASELINE_CASE on the baseline in place of CASE, which it cannot serve."`
	Rounds       int               `default:"6" help:"How many times each build runs each case, after one warm-up round."`
	RunDuration  time.Duration     `default:"1.5s" help:"How long each of those runs lasts."`
}

// Validate is called by kong after parsing.
func (o comparisonOptions) Validate() error {
	switch {
	case o.Rounds < 1 || o.RunDuration <= 0:
		return fmt.Errorf("--rounds=%d and --run-duration=%s must be positive", o.Rounds, o.RunDuration)
	case o.Against == "" && len(o.BaselineCase) > 0:
		return errors.New("--baseline-case requires --against")
	}
	return nil
}

// casePair is the case that each build runs for one row of a comparison.
type casePair struct{ current, baseline benchCase }

// rateFunc runs one case once on one build, and returns its steps per second.
type rateFunc func() (float64, error)

// comparison holds the medians over the rounds. ratio is the median of each round's current/baseline.
type comparison struct{ currentRate, baselineRate, ratio float64 }

// compareBuilds runs each build on its own database of postgres, and prints a row for each selected case.
func compareBuilds(ctx context.Context, o options, postgres *testenv.Postgres) (err error) {
	pairs, err := selectCasePairs(o)
	if err != nil {
		return err
	}
	current, err := newFixture(ctx, o.Binary, setup{}, postgres)
	if err != nil {
		return fmt.Errorf("--binary: %w", err)
	}
	defer func() { err = errors.Join(err, current.close()) }()
	baseline, err := newFixture(ctx, o.Comparison.Against, setup{}, postgres)
	if err != nil {
		return fmt.Errorf("--against: %w", err)
	}
	defer func() { err = errors.Join(err, baseline.close()) }()
	current.duration, baseline.duration = o.Comparison.RunDuration, o.Comparison.RunDuration

	table := report{out: os.Stdout}
	table.printf("| Case | Baseline case | Per second | Baseline per second | Ratio |\n|---|---|--:|--:|--:|\n")
	for _, pair := range pairs {
		medians, err := compareRates(o.Comparison.Rounds, newRateFunc(ctx, current, pair.current), newRateFunc(ctx, baseline, pair.baseline))
		if err != nil {
			return err
		}
		table.printf("| %s | %s | %.0f | %.0f | %.3f |\n", pair.current.name, pair.baseline.name, medians.currentRate, medians.baselineRate, medians.ratio)
	}
	return nil
}

// selectCasePairs pairs each case that --case selects with itself, or with its --baseline-case.
func selectCasePairs(o options) (pairs []casePair, err error) {
	allCases := listAllCases()
	for _, c := range allCases {
		if o.Case.MatchString(c.name) && (c.isPrimary || o.Case.String() != ".") {
			pairs = append(pairs, casePair{current: c, baseline: c})
		}
	}
	if len(pairs) == 0 {
		return nil, fmt.Errorf("--case %q matches no case of the postgres setup", o.Case)
	}
	for name, baselineName := range o.Comparison.BaselineCase {
		pairIndex := slices.IndexFunc(pairs, func(pair casePair) bool { return pair.current.name == name })
		if pairIndex < 0 {
			return nil, fmt.Errorf("--baseline-case: %q is not a case that --case selects", name)
		}
		caseIndex := slices.IndexFunc(allCases, func(c benchCase) bool { return c.name == baselineName })
		if caseIndex < 0 {
			return nil, fmt.Errorf("--baseline-case: %q is not a case of the postgres setup", baselineName)
		}
		pairs[pairIndex].baseline = allCases[caseIndex]
	}
	return pairs, nil
}

// newRateFunc treats any failed step as an error, because the rate of a partly failing run is not comparable.
func newRateFunc(ctx context.Context, f *fixture, c benchCase) rateFunc {
	return func() (float64, error) {
		measured, err := c.measure(ctx, f)
		if err = errors.Join(err, ctx.Err()); err == nil && (measured.failureCount > 0 || len(measured.latencies) == 0) {
			err = errors.Join(fmt.Errorf("%d steps failed and %d succeeded", measured.failureCount, len(measured.latencies)), measured.firstError)
		}
		if err != nil {
			return 0, fmt.Errorf("case %q on %s: %w", c.name, f.binaryPath, err)
		}
		return measured.computeRate(), nil
	}
}

// compareRates discards a warm-up round. The build that runs first alternates, so that drift in the machine's
// speed, and the background work that a run leaves behind, affect both builds equally.
func compareRates(roundCount int, current, baseline rateFunc) (comparison, error) {
	builds := [2]rateFunc{current, baseline}
	var currentRates, baselineRates, ratios []float64
	for round := range roundCount + 1 {
		var rates [2]float64
		for _, index := range []int{round % 2, 1 - round%2} {
			rate, err := builds[index]()
			if err != nil {
				return comparison{}, err
			}
			rates[index] = rate
		}
		if round > 0 {
			currentRates, baselineRates, ratios = append(currentRates, rates[0]), append(baselineRates, rates[1]), append(ratios, rates[0]/rates[1])
		}
	}
	return comparison{computeMedian(currentRates), computeMedian(baselineRates), computeMedian(ratios)}, nil
}

func computeMedian(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}
