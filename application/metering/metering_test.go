package metering_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/require"

	"perkwallet/application/applicationtest"
	"perkwallet/application/metering"
	"perkwallet/domain"
	"perkwallet/domain/chat"
	"perkwallet/domain/ledger"
	"perkwallet/ports"
)

var (
	errConnectionLost = errors.New("connection lost")
	backend           = applicationtest.Backend.ForUser("alice")
	smallModel        = chat.ModelPrice{ModelCode: "small", PointsPerMessage: 2, InputPointsPerMtok: 1000, OutputPointsPerMtok: 10_000}
	largeModel        = chat.ModelPrice{ModelCode: "large", PointsPerMessage: 50}
)

func newFixture(t *testing.T) *applicationtest.Fixture {
	f := applicationtest.New(t)
	f.Tables.PriceTables.Put(chat.PriceTable{Models: []chat.ModelPrice{smallModel}})
	f.AddUser("alice", 0, 100)
	return f
}

func TestPlaceHold(t *testing.T) {
	for name, test := range map[string]struct {
		request                metering.HoldRequest
		commitErr, expectedErr error
		expectedFrozen         domain.Amount
	}{
		"amount":              {request: metering.HoldRequest{Amount: 40}, expectedFrozen: 40},
		"estimate":            {request: metering.HoldRequest{ModelCode: "small", InputTokens: new(int64(1001)), MaxOutputTokens: new(int64(500))}, expectedFrozen: 9},
		"above the balance":   {request: metering.HoldRequest{Amount: 101}, expectedErr: ledger.ErrInsufficientBalance},
		"unpriced model":      {request: metering.HoldRequest{ModelCode: "other", InputTokens: new(int64), MaxOutputTokens: new(int64)}, expectedErr: chat.ErrModelPriceMissing},
		"amount and estimate": {request: metering.HoldRequest{Amount: 1, ModelCode: "small"}, expectedErr: domain.ErrInvalid},
		"partial estimate":    {request: metering.HoldRequest{ModelCode: "small", InputTokens: new(int64)}, expectedErr: domain.ErrInvalid},
		"commit fails":        {request: metering.HoldRequest{Amount: 40}, commitErr: errConnectionLost, expectedErr: domain.ErrUnavailable},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.FailCommits(test.commitErr)
			test.request.EventID = "hold"
			_, err := f.Metering.PlaceHold(t.Context(), backend, test.request)
			require.ErrorIs(t, err, test.expectedErr)
			require.Equal(t, test.expectedFrozen, f.Tables.PointAccounts.Get("alice").FrozenBalance)
			require.Equal(t, err == nil, len(f.Tables.Holds.GetRows()) == 1)
			require.EqualValues(t, 100, f.GetPointBalance("alice"))
		})
	}
}

func TestReplaceModelPrices(t *testing.T) {
	for name, test := range map[string]struct {
		modelCode                    string
		replacements, expectedModels []chat.ModelPrice
		preconditionErr, expectedErr error
	}{
		"add":                 {modelCode: "large", replacements: []chat.ModelPrice{largeModel}, expectedModels: []chat.ModelPrice{smallModel, largeModel}},
		"replace":             {modelCode: "small", replacements: []chat.ModelPrice{largeModel}, expectedModels: []chat.ModelPrice{largeModel}},
		"remove":              {modelCode: "small"},
		"duplicate model":     {modelCode: "large", replacements: []chat.ModelPrice{smallModel}, expectedModels: []chat.ModelPrice{smallModel}, expectedErr: domain.ErrInvalid},
		"failed precondition": {modelCode: "small", expectedModels: []chat.ModelPrice{smallModel}, preconditionErr: domain.ErrForbidden, expectedErr: domain.ErrForbidden},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			precondition := func(chat.PriceTable) error { return test.preconditionErr }
			_, err := f.Prices.ReplaceModelPrices(t.Context(), applicationtest.Admin, test.modelCode, precondition, test.replacements...)
			require.ErrorIs(t, err, test.expectedErr)
			require.Equal(t, err == nil, len(f.ListAuditActions()) == 1)
			table, err := f.Prices.GetPrices(t.Context(), applicationtest.Admin)
			require.NoError(t, err)
			require.ElementsMatch(t, test.expectedModels, table.Models)
		})
	}
}

func TestGetCostReport(t *testing.T) {
	for name, test := range map[string]struct {
		query       metering.CostQuery
		lineCount   int
		expectedErr error
	}{
		"remainders are rounded": {query: metering.CostQuery{ToMs: 1}, lineCount: 1},
		"reversed range":         {query: metering.CostQuery{FromMs: 2, ToMs: 1}, expectedErr: domain.ErrInvalid},
		"too many lines":         {query: metering.CostQuery{ToMs: 1}, lineCount: chat.MaxCostLines + 1, expectedErr: domain.ErrLimitExceeded},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.Stub(f.Mocks.CostStore.EXPECT().SumCosts, func(_ ports.Batch, _, _ domain.Millis, limit int, into *[]chat.CostLine) {
				for range min(limit, test.lineCount) {
					*into = append(*into, chat.CostLine{RawCost: 5, RawCostRemainder: 1600})
				}
			})
			report, err := f.Metering.GetCostReport(t.Context(), applicationtest.Admin, test.query)
			require.ErrorIs(t, err, test.expectedErr)
			if err == nil {
				require.Equal(t, []chat.CostLine{{RawCost: 7}}, report.Items)
			}
		})
	}
}
