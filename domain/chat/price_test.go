package chat_test

import (
	"flag"
	"math/big"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"perkwallet/domain"
	"perkwallet/domain/chat"
)

// The seed is fixed so that every run is the same. -rapid.seed tries another.
func init() { _ = flag.Set("rapid.seed", "1") }

func TestPriceMessage(t *testing.T) {
	table := chat.PriceTable{Models: []chat.ModelPrice{{ModelCode: "m", PointsPerMessage: 2, InputPointsPerMtok: 1, OutputPointsPerMtok: 1}}}
	newReply := func(model string, in, out int64) chat.Draft {
		return chat.Draft{Role: chat.RoleAssistant, ModelCode: model, InputTokens: in, OutputTokens: out}
	}
	for name, row := range map[string]struct {
		draft         chat.Draft
		explicitPrice *domain.Amount
		expected      domain.Amount
		err           error
	}{
		"no tokens":               {draft: newReply("m", 0, 0), expected: 2},
		"rounded up once for all": {draft: newReply("m", 1, 1), expected: 3},
		"a whole number":          {draft: newReply("m", 400_000, 600_000), expected: 3},
		"one token more":          {draft: newReply("m", 400_000, 600_001), expected: 4},
		"a given price":           {draft: newReply("unlisted", 1, 1), explicitPrice: new(domain.Amount(9)), expected: 9},
		"a given zero":            {draft: newReply("m", 1, 1), explicitPrice: new(domain.Amount(0))},
		"no model":                {draft: newReply("", 1, 1)},
		"not an answer":           {draft: chat.Draft{Role: chat.RoleTool, ModelCode: "m"}},
		"an unlisted model":       {draft: newReply("M", 1, 1), err: chat.ErrModelPriceMissing},
	} {
		price, err := table.PriceMessage(row.draft, row.explicitPrice)
		require.ErrorIs(t, err, row.err, name)
		require.Equal(t, row.expected, price, name)
	}
}

func TestPriceRoundsUpOrExceedsTheLimit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		draw := func(name string) int64 { return rapid.Int64Range(0, domain.MaxSafeInteger).Draw(t, name) }
		base, inRate, outRate, in, out := draw("base"), draw("in rate"), draw("out rate"), draw("in"), draw("out")
		exact := big.NewRat(base, 1)
		exact.Add(exact, new(big.Rat).Mul(big.NewRat(in, 1), big.NewRat(inRate, 1e6)))
		exact.Add(exact, new(big.Rat).Mul(big.NewRat(out, 1), big.NewRat(outRate, 1e6)))

		model := chat.ModelPrice{PointsPerMessage: domain.Amount(base), InputPointsPerMtok: domain.Amount(inRate), OutputPointsPerMtok: domain.Amount(outRate)}
		price, err := model.CalculatePrice(in, out)
		if exact.Cmp(big.NewRat(domain.MaxSafeInteger, 1)) > 0 {
			require.ErrorIs(t, err, domain.ErrLimitExceeded)
			return
		}
		require.NoError(t, err)
		require.True(t, big.NewRat(int64(price), 1).Cmp(exact) >= 0 && big.NewRat(int64(price)-1, 1).Cmp(exact) < 0, "%d for %s", price, exact)
	})
}
