package metering

import (
	"context"
	"slices"

	"perkwallet/application/pipeline"
	"perkwallet/application/wallet"
	"perkwallet/domain"
	"perkwallet/ports"
)

// HoldRequest reserves points: either Amount, or the maximum price of a model's response.
type HoldRequest struct {
	EventID         domain.CommandID `json:"event_id"`
	Amount          domain.Amount    `json:"amount,omitzero" minimum:"1" example:"50"`
	ModelCode       string           `json:"model_code,omitzero" maxLength:"255" doc:"With input_tokens and max_output_tokens, in place of amount. It also prices a reply whose own model_code is missing or has no price."`
	InputTokens     *int64           `json:"input_tokens,omitzero" minimum:"0" maximum:"2147483647"`
	MaxOutputTokens *int64           `json:"max_output_tokens,omitzero" minimum:"0" maximum:"2147483647"`
	TTLMs           domain.Duration  `json:"ttl_ms,omitzero" maximum:"86400000" doc:"10 minutes by default."`
}

func (r HoldRequest) validateAmount() error {
	isEstimateFieldSet := []bool{r.ModelCode != "", r.InputTokens != nil, r.MaxOutputTokens != nil}
	if slices.Contains(isEstimateFieldSet, r.Amount > 0) {
		return domain.NewInvalidError("amount", "give either this, or all of model_code, input_tokens and max_output_tokens")
	}
	return nil
}

// HoldPlaced is the outcome of a HoldRequest.
type HoldPlaced struct {
	pipeline.Idempotent
	wallet.HoldState
}

// PlaceHold freezes points until a message settles them, or they are released, or the hold expires.
// A replay returns the same hold in its current state, so that no caller runs a model against a closed hold.
func (s *Service) PlaceHold(ctx context.Context, caller domain.RequestContext, r HoldRequest) (HoldPlaced, error) {
	if err := r.validateAmount(); err != nil {
		return HoldPlaced{}, err
	}
	reply, err := s.pipeline.Run(ctx, placeHold{s, caller, r})
	if err == nil && reply.Replayed() {
		reply.HoldState, err = s.points.GetHold(ctx, caller, reply.Hold.HoldID)
	}
	return reply, err
}

type placeHold struct {
	*Service
	caller  domain.RequestContext
	request HoldRequest
}

func (c placeHold) Scope() pipeline.Scope {
	return pipeline.Scope{RequestContext: c.caller, Key: pipeline.NewKey(ports.NamespaceHolds, c.request.EventID, "hold", c.caller.User, c.request)}
}

func (c placeHold) DeclareReads(p *pipeline.ReadPlan) {
	c.points.DeclareAccount(p)
	c.prices.table.Prefetch(p)
}

func (c placeHold) Decide(tx *pipeline.Tx) (_ HoldPlaced, err error) {
	r, amount := c.request, c.request.Amount
	if amount == 0 {
		if amount, err = c.prices.table.Get(tx).QuotePrice(r.ModelCode, *r.InputTokens, *r.MaxOutputTokens); err != nil {
			return HoldPlaced{}, err
		}
	}
	holdState, err := c.points.Freeze(tx, amount, r.TTLMs, r.ModelCode)
	return HoldPlaced{HoldState: holdState}, err
}
