package membership

import (
	"cmp"

	"perkwallet/application/auditlog"
	"perkwallet/application/pipeline"
	"perkwallet/domain"
	"perkwallet/domain/vip"
	"perkwallet/ports"
)

// Grants is the free VIP that operators and managers grant.
type Grants struct {
	pipeline    *pipeline.Pipeline
	store       ports.ManagerStore
	managers    *pipeline.ConfigCache[vip.Managers]
	memberships *Service
	audit       *auditlog.Log
}

// NewGrants returns the service.
func NewGrants(p *pipeline.Pipeline, store ports.ManagerStore, memberships *Service, audit *auditlog.Log) *Grants {
	load := func(b ports.Batch) func() vip.Managers {
		managers := vip.Managers{}
		store.LoadManagers(b, func(m vip.Manager) { managers[m.UserID] = m })
		return func() vip.Managers { return managers }
	}
	return &Grants{pipeline: p, store: store, memberships: memberships, audit: audit, managers: &pipeline.ConfigCache[vip.Managers]{Load: load}}
}

// Award is a level to be granted. A zero Duration selects the level's duration.
type Award struct {
	Level    int
	Duration domain.Duration
	Reason   string
}

// DeclareAward declares the reads of GrantAward.
func (s *Grants) DeclareAward(p *pipeline.ReadPlan) { s.memberships.declareChange(p) }

// GrantAward grants membership time or a trial card, according to grant_mode, and returns the
// card if it is one. cause is recorded for time, and source for a card.
func (s *Grants) GrantAward(tx *pipeline.Tx, award Award, cause vip.Cause, source vip.CardSource) (*vip.Card, error) {
	if s.memberships.catalog.GetCatalog(tx).Program.GrantMode == vip.DirectMembership {
		return nil, s.grantTime(tx, award, cause)
	}
	award.Duration = cmp.Or(award.Duration, source.GetDefaultDuration())
	card, err := s.issueCard(tx, award, source)
	return &card, err
}

// auditValueWithReason is an audit record's value with the operator's reason.
type auditValueWithReason[T any] struct {
	Value  T      `json:",embed"`
	Reason string `json:"reason,omitzero"`
}
