// Package fulfillment grants a user a bundle of coins, points and VIP.
//
// The invariants:
//
//   - It runs inside the caller's command, so a bundle is granted atomically, under that command's idempotency key.
//   - It owns no table: each part goes through package wallet or membership.
package fulfillment

import (
	"perkwallet/application/membership"
	"perkwallet/application/pipeline"
	"perkwallet/application/wallet"
	"perkwallet/domain"
	"perkwallet/domain/ledger"
	"perkwallet/domain/points"
	"perkwallet/domain/vip"
)

// Service grants bundles.
type Service struct {
	coins  *wallet.Coins
	points *wallet.Points
	grants *membership.Grants
}

// New returns the service.
func New(coins *wallet.Coins, points *wallet.Points, grants *membership.Grants) *Service {
	return &Service{coins: coins, points: points, grants: grants}
}

// Bundle is what one command grants its user. A zero field grants nothing.
type Bundle struct {
	Coins domain.Amount
	// CoinKind and CoinReason describe the coins' ledger entry.
	CoinKind   ledger.CoinKind
	CoinReason string
	Points     domain.Amount
	// Vip follows the program's grant_mode.
	Vip membership.Award
}

// DeclareBundle declares the reads of GrantBundle, and none that the bundle does not use: each table costs a lookup.
func (s *Service) DeclareBundle(p *pipeline.ReadPlan, bundle Bundle) {
	if bundle.Coins > 0 {
		s.coins.DeclareAccount(p)
	}
	if bundle.Points > 0 {
		s.points.DeclareAccount(p)
	}
	if bundle.Vip.Level > 0 {
		s.grants.DeclareAward(p)
	}
}

// GrantBundle grants every part of bundle to the command's user.
func (s *Service) GrantBundle(tx *pipeline.Tx, bundle Bundle) (err error) {
	if bundle.Vip.Level > 0 {
		_, err = s.grants.GrantAward(tx, bundle.Vip, vip.CauseGrant, vip.FromCampaign)
	}
	if err == nil && bundle.Coins > 0 {
		_, err = s.coins.Post(tx, wallet.CoinMovement{Kind: bundle.CoinKind, Direction: ledger.Credit, Amount: bundle.Coins, Reason: bundle.CoinReason})
	}
	if err == nil && bundle.Points > 0 {
		_, err = s.points.Post(tx, points.NewGrant(bundle.Points))
	}
	return err
}
