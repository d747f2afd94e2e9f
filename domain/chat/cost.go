package chat

import (
	"errors"
	"fmt"
	"math/big"
	"strconv"
	"strings"
	"uuid"

	"perkwallet/domain"
)

// Cost is money that the app paid its provider, in millionths of whatever currency the app uses.
// In JSON it is a decimal string, so it never passes through a float.
type Cost int64

const costDecimalPlaces = 6

// MarshalText writes the cost with exactly six places.
func (c Cost) MarshalText() ([]byte, error) {
	return fmt.Appendf(nil, "%d.%06d", int64(c/million), int64(c%million)), nil
}

// UnmarshalText reads a decimal of up to six places, with no sign or exponent.
func (c *Cost) UnmarshalText(text []byte) error {
	integerPart, fraction, hasDecimalPoint := strings.Cut(string(text), ".")
	if integerPart != "" && hasDecimalPoint == (fraction != "") && len(fraction) <= costDecimalPlaces {
		millionths, err := strconv.ParseUint(integerPart+fraction+strings.Repeat("0", costDecimalPlaces-len(fraction)), 10, 63)
		if err == nil {
			*c = Cost(millionths)
			return nil
		}
	}
	return errors.New(`must be a decimal of up to six places, such as "0.00125"`)
}

// GetBillableCost returns the share of a cost that the user's points covered, to the nearest billionth.
// The app bears the rest, and so the whole cost of a free message.
func (b Bill) GetBillableCost(raw ExactCost) ExactCost {
	switch {
	case b.Points == 0:
		return 0
	case b.Shortfall == 0:
		return raw
	}
	return ExactCost(divideRounded(multiplyExactly(raw, b.Points), big.NewInt(int64(b.Points+b.Shortfall))).Int64())
}

// Usage is what one or more model calls used, cost and earned.
type Usage struct {
	Provider     string        `json:"provider"`
	ModelCode    string        `json:"model_code"`
	InputTokens  int64         `json:"input_tokens"`
	OutputTokens int64         `json:"output_tokens"`
	RawCost      Cost          `json:"raw_cost"`
	BillableCost Cost          `json:"billable_cost" doc:"raw_cost times the share of the price that was collected."`
	Points       domain.Amount `json:"points" doc:"Collected when the messages were stored. Refunds are not taken off."`

	// The remainders extend RawCost and BillableCost to nine places.
	RawCostRemainder      Remainder `json:"-"`
	BillableCostRemainder Remainder `json:"-"`
}

// ToUsage returns the draft's row of the cost ledger. One that names no model and cost nothing has none.
func (d Draft) ToUsage(provider string, bill Bill) (usage Usage, hasRow bool) {
	usage = Usage{Provider: provider, ModelCode: d.ModelCode, InputTokens: d.InputTokens, OutputTokens: d.OutputTokens, Points: bill.Points}
	usage.RawCost, usage.RawCostRemainder = d.Cost.Split()
	usage.BillableCost, usage.BillableCostRemainder = bill.GetBillableCost(d.Cost).Split()
	return usage, d.ModelCode != "" || d.Cost > 0
}

// RoundCosts returns a sum of rows with its remainders added to its costs, which are thereby rounded once.
func (u Usage) RoundCosts() Usage {
	u.RawCost, u.RawCostRemainder = u.RawCost.AddRemainder(u.RawCostRemainder), 0
	u.BillableCost, u.BillableCostRemainder = u.BillableCost.AddRemainder(u.BillableCostRemainder), 0
	return u
}

// CostEntry is one row of the cost ledger. It never changes.
type CostEntry struct {
	UserID    domain.UserID
	MessageID uuid.UUID
	EventID   domain.CommandID
	Usage
	OccurredAtMs domain.Millis
	CreatedAtMs  domain.Millis
}

// CostLine is one model's usage on one UTC day.
type CostLine struct {
	Day      domain.Day `json:"day"`
	Messages int64      `json:"messages"`
	Usage
}

// MaxCostLines bounds a cost report.
const MaxCostLines = 10_000

// CostReport is the cost ledger, summed.
type CostReport struct {
	Items []CostLine `json:"items"`
}

// CheckLimits rejects a report that is too long, or has a total that a client could not read exactly.
func (r CostReport) CheckLimits() error {
	if len(r.Items) > MaxCostLines {
		return domain.ErrLimitExceeded.WithMessagef("the report would exceed %d lines: request a shorter time range", MaxCostLines)
	}
	for _, line := range r.Items {
		if max(line.InputTokens, line.OutputTokens, int64(line.Points)) > domain.MaxSafeInteger {
			return domain.ErrLimitExceeded.WithMessagef("a total would exceed the maximum %d: request a shorter time range", domain.MaxSafeInteger)
		}
	}
	return nil
}
