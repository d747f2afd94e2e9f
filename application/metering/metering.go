// Package metering turns model usage into points: prices, holds that cover a reply, and bills.
//
// A bill without a hold is paid in full or rejected. A bill with a hold is never rejected for insufficient
// points or a missing price. The cost ledger is append-only, and an entry commits with its message.
package metering

import (
	"errors"
	"uuid"

	"perkwallet/application/pipeline"
	"perkwallet/application/wallet"
	"perkwallet/domain"
	"perkwallet/domain/chat"
	"perkwallet/ports"
)

// Service prices model usage, and records its cost to the app in the cost ledger.
type Service struct {
	pipeline *pipeline.Pipeline
	store    ports.CostStore
	costs    *pipeline.AppendOnlyTable[chat.CostEntry]
	points   *wallet.Points
	prices   *Prices
}

// New returns the service.
func New(p *pipeline.Pipeline, store ports.CostStore, points *wallet.Points, prices *Prices) *Service {
	return &Service{pipeline: p, store: store, points: points, prices: prices, costs: &pipeline.AppendOnlyTable[chat.CostEntry]{Add: store.AddCosts}}
}

// Terms is the payment terms of a message. If Points is nil, the price comes from the price table.
type Terms struct {
	Points   *domain.Amount
	HoldID   *uuid.UUID
	KeepHold bool
}

// DeclareBill declares the reads of ComputeBill and GetHoldModelCode, and of posting the bill.
func (s *Service) DeclareBill(p *pipeline.ReadPlan, terms Terms) {
	s.prices.table.Prefetch(p)
	s.points.DeclareAccount(p)
	if terms.HoldID != nil {
		s.points.DeclareHold(p, *terms.HoldID)
	}
}

// GetHoldModelCode returns the model that the terms' hold was placed for, or "" if there is none.
func (s *Service) GetHoldModelCode(tx *pipeline.Tx, terms Terms) string {
	if terms.HoldID == nil {
		return ""
	}
	hold, _ := s.points.FindHold(tx, *terms.HoldID)
	return hold.ModelCode
}

// ComputeBill returns the points to debit for draft, and settles terms.HoldID. Without a hold the debit is the
// full price. With a hold the model has already run, so the debit is capped at the available balance,
// and a missing price is not an error.
func (s *Service) ComputeBill(tx *pipeline.Tx, draft chat.Draft, terms Terms) (chat.Bill, error) {
	table := s.prices.table.Get(tx)
	if terms.HoldID == nil {
		price, err := table.PriceMessage(draft, terms.Points)
		return chat.Bill{Points: price}, err
	}
	price, err := table.PriceHeldMessage(draft, terms.Points, s.GetHoldModelCode(tx, terms))
	isUnpriced := errors.Is(err, chat.ErrModelPriceMissing)
	if err != nil && !isUnpriced {
		return chat.Bill{}, err
	}
	collected, err := s.points.SettleHold(tx, *terms.HoldID, price, terms.KeepHold)
	return chat.Bill{Points: collected, Shortfall: price - collected, Unpriced: isUnpriced}, err
}

// RecordCost appends to the cost ledger.
func (s *Service) RecordCost(tx *pipeline.Tx, entry chat.CostEntry) { s.costs.Append(tx, entry) }
