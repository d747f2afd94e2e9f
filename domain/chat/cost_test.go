package chat_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"perkwallet/domain"
	"perkwallet/domain/chat"
)

func TestCostText(t *testing.T) {
	var cost chat.Cost
	for text, expected := range map[string]chat.Cost{"0": 0, "1": 1_000_000, "0.1": 100_000, "007.000001": 7_000_001} {
		require.NoError(t, cost.UnmarshalText([]byte(text)), text)
		require.Equal(t, expected, cost, text)
	}
	for _, text := range []string{"", ".", "1.", ".1", "-1", "+1", "1.-1", "1e3", "1_0", " 1", "1.2.3", "0.0000001", "9223372036855"} {
		require.Error(t, cost.UnmarshalText([]byte(text)), text)
	}
	rapid.Check(t, func(t *rapid.T) {
		written := chat.Cost(rapid.Int64Min(0).Draw(t, "cost"))
		text := domain.EncodeJSON(written)
		require.Regexp(t, `^"\d+\.\d{6}"$`, string(text))
		require.NoError(t, text.Decode(&cost))
		require.Equal(t, written, cost)
	})
}

func TestBillableCostIsProportionalToCollectedPoints(t *testing.T) {
	for _, row := range []struct {
		bill          chat.Bill
		raw, expected chat.ExactCost
	}{
		{chat.Bill{Points: 3}, 100, 100},
		{chat.Bill{Points: 1, Shortfall: 2}, 100, 33},
		{chat.Bill{Points: 2, Shortfall: 1}, 100, 67},
		{chat.Bill{Shortfall: 3}, 100, 0},
		{chat.Bill{Unpriced: true}, 100, 0},
		{chat.Bill{Points: domain.MaxSafeInteger - 1, Shortfall: 1}, 999_999_999_999, 999_999_999_999},
	} {
		require.Equal(t, row.expected, row.bill.GetBillableCost(row.raw), row.bill)
	}
}

func TestCostReportIsBounded(t *testing.T) {
	require.NoError(t, chat.CostReport{Items: make([]chat.CostLine, chat.MaxCostLines)}.CheckLimits())
	require.ErrorIs(t, chat.CostReport{Items: make([]chat.CostLine, chat.MaxCostLines+1)}.CheckLimits(), domain.ErrLimitExceeded)
	require.ErrorIs(t, chat.CostReport{Items: []chat.CostLine{{Points: domain.MaxSafeInteger + 1}}}.CheckLimits(), domain.ErrLimitExceeded)
}
