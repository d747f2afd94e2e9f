package main

import (
	"context"
	"errors"
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestCompareRatesAlternatesBuildsAndDiscardsWarmUp(t *testing.T) {
	var runOrder string
	newStub := func(label string, rates ...float64) rateFunc {
		return func() (rate float64, _ error) {
			runOrder, rate, rates = runOrder+label, rates[0], rates[1:]
			return rate, nil
		}
	}
	actual, err := compareRates(4, newStub("C", 1, 100, 400, 200, 300), newStub("B", 9999, 100, 100, 100, 50))
	require.NoError(t, err)
	require.Equal(t, "CBBCCBBCCB", runOrder)
	require.Equal(t, comparison{currentRate: 250, baselineRate: 100, ratio: 3}, actual)
}

func TestRateFuncRejectsRunWithFailedSteps(t *testing.T) {
	stepErr := errors.New("NOT_FOUND")
	c := benchCase{name: "debit", measure: func(context.Context, *fixture) (result, error) {
		return result{latencies: []time.Duration{1}, elapsed: 1, failureCount: 2, firstError: stepErr}, nil
	}}
	_, err := newRateFunc(t.Context(), &fixture{binaryPath: "old"}, c)()
	require.ErrorIs(t, err, stepErr)
	require.ErrorContains(t, err, `case "debit" on old: 2 steps failed`)
}

func TestSelectCasePairs(t *testing.T) {
	selectPairs := func(filter string, baselineCases map[string]string) ([]casePair, error) {
		return selectCasePairs(options{Case: regexp.MustCompile(filter), Comparison: comparisonOptions{BaselineCase: baselineCases}})
	}
	pairs, err := selectPairs("^(debit|credit)$", map[string]string{"credit": "purchase"})
	require.NoError(t, err)
	require.Len(t, pairs, 2)
	require.Equal(t, []string{"debit", "debit", "credit", "purchase"},
		[]string{pairs[0].current.name, pairs[0].baseline.name, pairs[1].current.name, pairs[1].baseline.name})

	pairs, err = selectPairs(".", nil)
	require.NoError(t, err)
	require.Len(t, pairs, len(listPrimaryCases()))

	_, err = selectPairs("unknown", nil)
	require.ErrorContains(t, err, "matches no case")
	_, err = selectPairs("^debit$", map[string]string{"credit": "debit"})
	require.ErrorContains(t, err, `"credit" is not a case that --case selects`)
	_, err = selectPairs("^debit$", map[string]string{"debit": "unknown"})
	require.ErrorContains(t, err, `"unknown" is not a case`)
}
