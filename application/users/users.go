// Package users is profiles, registration and deletion.
//
// A user exists once their profile does, and has their accounts from the same transaction on. Deletion
// erases text and keeps the ledgers.
package users

import (
	"context"

	"perkwallet/application/outbox"
	"perkwallet/application/pipeline"
	"perkwallet/application/tenant"
	"perkwallet/application/wallet"
	"perkwallet/domain"
	"perkwallet/domain/profile"
	"perkwallet/ports"
)

// Service is profiles, registration and deletion.
type Service struct {
	pipeline *pipeline.Pipeline
	store    ports.ProfileStore
	profiles *pipeline.UserRowTable[profile.Profile]
	apps     *tenant.Apps
	coins    *wallet.Coins
	points   *wallet.Points
	erasers  Erasers
	outbox   *outbox.Outbox
}

// New returns the service.
func New(p *pipeline.Pipeline, store ports.ProfileStore, apps *tenant.Apps, coins *wallet.Coins, points *wallet.Points, erasers Erasers, events *outbox.Outbox) *Service {
	return &Service{
		pipeline: p, store: store, apps: apps, coins: coins, points: points, erasers: erasers, outbox: events,
		profiles: &pipeline.UserRowTable[profile.Profile]{Load: store.LoadProfiles, Save: store.SaveProfiles},
	}
}

// GetUser returns the user's profile.
func (s *Service) GetUser(ctx context.Context, caller domain.RequestContext) (profile.Profile, error) {
	return s.profiles.Query(ctx, s.pipeline, caller)
}

// DeclareProfile declares the read of GetProfile and ImportProfile.
func (s *Service) DeclareProfile(p *pipeline.ReadPlan) { s.profiles.Prefetch(p, p.User) }

// GetProfile returns the profile of the command's user.
func (s *Service) GetProfile(tx *pipeline.Tx) profile.Profile {
	current, _ := s.profiles.Get(tx, tx.User)
	return current
}
