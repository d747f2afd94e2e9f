package chat

import (
	"fmt"
	"math/big"
	"slices"

	"perkwallet/domain"
)

// ErrModelPriceMissing means that the price table does not list a model.
var ErrModelPriceMissing = domain.NewConflictError("MODEL_PRICE_MISSING", "the model is not in the price table")

const (
	million   = 1_000_000
	maxModels = 1000
)

// ModelPrice is what one model's answers cost a user.
type ModelPrice struct {
	ModelCode           string        `json:"model_code" minLength:"1" maxLength:"255"`
	PointsPerMessage    domain.Amount `json:"points_per_message"`
	InputPointsPerMtok  domain.Amount `json:"input_points_per_mtok" doc:"Points for a million input tokens."`
	OutputPointsPerMtok domain.Amount `json:"output_points_per_mtok" doc:"Points for a million output tokens."`
}

// CalculatePrice returns the price of one answer. The tokens' part is rounded up, once.
func (p ModelPrice) CalculatePrice(inputTokens, outputTokens int64) (domain.Amount, error) {
	price := multiplyExactly(inputTokens, p.InputPointsPerMtok)
	price.Add(price, multiplyExactly(outputTokens, p.OutputPointsPerMtok))
	price.Add(price, big.NewInt(million-1)).Quo(price, big.NewInt(million))
	price.Add(price, big.NewInt(int64(p.PointsPerMessage)))
	if price.Cmp(big.NewInt(domain.MaxSafeInteger)) > 0 {
		return 0, domain.ErrLimitExceeded.WithMessagef("the price would exceed the maximum %d", domain.MaxSafeInteger)
	}
	return domain.Amount(price.Int64()), nil
}

func multiplyExactly[A, B ~int64](a A, b B) *big.Int {
	return new(big.Int).Mul(big.NewInt(int64(a)), big.NewInt(int64(b)))
}

// PriceTable is all of an app's model prices.
type PriceTable struct {
	Models []ModelPrice `json:"models" maxItems:"1000"`
}

// FindIndex returns the index of modelCode in Models, or -1.
func (t PriceTable) FindIndex(modelCode string) int {
	return slices.IndexFunc(t.Models, func(m ModelPrice) bool { return m.ModelCode == modelCode })
}

// ReplaceModel returns the table with modelCode's row replaced by prices, which are appended if it has none.
func (t PriceTable) ReplaceModel(modelCode string, prices ...ModelPrice) PriceTable {
	if i := t.FindIndex(modelCode); i >= 0 {
		return PriceTable{Models: slices.Concat(t.Models[:i], prices, t.Models[i+1:])}
	}
	return PriceTable{Models: slices.Concat(t.Models, prices)}
}

// Validate rejects a table that is too long, or lists a model twice.
func (t PriceTable) Validate() error {
	if len(t.Models) > maxModels {
		return domain.NewInvalidError("models", "must list at most %d", maxModels)
	}
	listed := map[string]bool{}
	for i, model := range t.Models {
		if listed[model.ModelCode] {
			return domain.NewInvalidError(fmt.Sprintf("models[%d].model_code", i), "%q is listed twice", model.ModelCode)
		}
		listed[model.ModelCode] = true
	}
	return nil
}

// QuotePrice returns the price of an answer by a model.
func (t PriceTable) QuotePrice(modelCode string, inputTokens, outputTokens int64) (domain.Amount, error) {
	if i := t.FindIndex(modelCode); i >= 0 {
		return t.Models[i].CalculatePrice(inputTokens, outputTokens)
	}
	return 0, ErrModelPriceMissing.WithMessagef("the model %q is not in the price table", modelCode)
}

// PriceMessage returns a message's price: the one given, or else the table's for a model's answer.
// Every other message is free.
func (t PriceTable) PriceMessage(draft Draft, explicitPrice *domain.Amount) (domain.Amount, error) {
	if explicitPrice != nil || draft.Role != RoleAssistant || draft.ModelCode == "" {
		return domain.ValueOrZero(explicitPrice), nil
	}
	return t.QuotePrice(draft.ModelCode, draft.InputTokens, draft.OutputTokens)
}

// PriceHeldMessage is PriceMessage for a message that settles a hold. A model has run, so a reply is never
// free by default: if its own model is missing or has no price, holdModelCode prices it.
func (t PriceTable) PriceHeldMessage(draft Draft, explicitPrice *domain.Amount, holdModelCode string) (domain.Amount, error) {
	if explicitPrice != nil || draft.Role != RoleAssistant || t.FindIndex(draft.ModelCode) >= 0 {
		return t.PriceMessage(draft, explicitPrice)
	}
	return t.QuotePrice(holdModelCode, draft.InputTokens, draft.OutputTokens)
}

// Bill is how a message was paid for.
type Bill struct {
	Points    domain.Amount `json:"points" doc:"What was taken."`
	Shortfall domain.Amount `json:"shortfall" doc:"The rest of the price, which the user did not have. It is not owed."`
	Unpriced  bool          `json:"unpriced" doc:"Neither the message's model nor its hold's is in the price table, so nothing was taken."`
}
