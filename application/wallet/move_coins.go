package wallet

import (
	"context"
	"uuid"

	"perkwallet/application/pipeline"
	"perkwallet/domain"
	"perkwallet/domain/ledger"
	"perkwallet/ports"
)

// CoinCredit is a backend's top-up.
type CoinCredit struct {
	CommandID   domain.CommandID `json:"command_id"`
	Amount      domain.Amount    `json:"amount" minimum:"1" example:"500"`
	Reason      string           `json:"reason" minLength:"1" maxLength:"255" example:"top-up" doc:"Shown to the user, and kept for ever."`
	ExternalRef string           `json:"external_ref,omitzero" maxLength:"512" doc:"The payment's id."`
}

// CoinDebit is a backend's charge.
type CoinDebit struct {
	CoinCredit
	AllowPartial bool `json:"allow_partial,omitzero" doc:"For a chargeback: take what there is, and report the rest as shortfall."`
}

// CoinAdjustment is an operator's correction.
type CoinAdjustment struct {
	CommandID domain.CommandID `json:"command_id"`
	Direction ledger.Direction `json:"direction"`
	Amount    domain.Amount    `json:"amount" minimum:"1"`
	TicketID  string           `json:"ticket_id" minLength:"1" maxLength:"128"`
}

// CoinsMoved is the outcome of any of the three.
type CoinsMoved struct {
	pipeline.Idempotent
	TransactionID *uuid.UUID    `json:"transaction_id" doc:"Null if a partial debit found nothing to take."`
	Balance       domain.Amount `json:"balance"`
	Shortfall     domain.Amount `json:"shortfall"`
}

// Credit adds coins.
func (s *Coins) Credit(ctx context.Context, caller domain.RequestContext, r CoinCredit) (CoinsMoved, error) {
	return s.pipeline.Run(ctx, moveCoins{Coins: s, caller: caller, id: r.CommandID, request: r, move: r.toMovement(ledger.KindCredit, ledger.Credit)})
}

// Debit takes coins.
func (s *Coins) Debit(ctx context.Context, caller domain.RequestContext, r CoinDebit) (CoinsMoved, error) {
	move := r.toMovement(ledger.KindDebit, ledger.Debit)
	return s.pipeline.Run(ctx, moveCoins{Coins: s, caller: caller, id: r.CommandID, request: r, move: move, allowPartial: r.AllowPartial})
}

// Adjust adds or takes coins on an operator's request.
func (s *Coins) Adjust(ctx context.Context, caller domain.RequestContext, r CoinAdjustment) (CoinsMoved, error) {
	move := CoinMovement{Kind: ledger.KindAdjustment, Direction: r.Direction, Amount: r.Amount, TicketID: r.TicketID}
	return s.pipeline.Run(ctx, moveCoins{Coins: s, caller: caller, id: r.CommandID, request: r, move: move})
}

func (r CoinCredit) toMovement(kind ledger.CoinKind, direction ledger.Direction) CoinMovement {
	return CoinMovement{Kind: kind, Direction: direction, Amount: r.Amount, Reason: r.Reason, ExternalRef: r.ExternalRef}
}

type moveCoins struct {
	*Coins
	caller       domain.RequestContext
	id           domain.CommandID
	request      any
	move         CoinMovement
	allowPartial bool
}

// Scope admits deleted users, because a payment or chargeback can arrive after the account is gone.
func (c moveCoins) Scope() pipeline.Scope {
	key := pipeline.NewKey(ports.NamespaceCoins, c.id, string(c.move.Kind), c.caller.User, c.request)
	return pipeline.Scope{RequestContext: c.caller, Key: key, AllowedUserStatuses: pipeline.DeletedUser}
}

func (c moveCoins) DeclareReads(p *pipeline.ReadPlan) { c.DeclareAccount(p) }

func (c moveCoins) Decide(tx *pipeline.Tx) (CoinsMoved, error) {
	before, move := c.GetAccount(tx), c.move
	if c.allowPartial {
		if move.Amount = min(move.Amount, before.Available()); move.Amount == 0 {
			return CoinsMoved{Balance: before.Balance, Shortfall: c.move.Amount}, nil
		}
	}
	entry, err := c.Post(tx, move)
	if err != nil {
		return CoinsMoved{}, err
	}
	if move.Kind == ledger.KindAdjustment {
		c.audit.RecordChange(tx, "coins.adjust", before.ToSummary(), AuditedAdjustment{c.GetAccount(tx).ToSummary(), move.TicketID})
	}
	return CoinsMoved{TransactionID: &entry.TransactionID, Balance: entry.BalanceAfter, Shortfall: c.move.Amount - move.Amount}, nil
}

// AuditedAdjustment is an account in the audit log, after a correction.
type AuditedAdjustment struct {
	ledger.Summary
	TicketID string `json:"ticket_id"`
}
