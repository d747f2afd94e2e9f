package membership

import (
	"perkwallet/application/auditlog"
	"perkwallet/application/pipeline"
	"perkwallet/domain"
	"perkwallet/domain/backpack"
	"perkwallet/domain/vip"
	"perkwallet/ports"
)

// Corrections is operators' corrections of a user's membership and entitlements.
type Corrections struct {
	pipeline    *pipeline.Pipeline
	memberships *Service
	audit       *auditlog.Log
	// lastChange is loaded before the group's commands run, so it is current only if the membership's version is unchanged.
	lastChange *pipeline.UserRowTable[vip.Change]
}

// NewCorrections returns the service.
func NewCorrections(p *pipeline.Pipeline, store ports.MembershipStore, memberships *Service, audit *auditlog.Log) *Corrections {
	loadLastChanges := func(b ports.Batch, users []domain.UserID, found func(vip.Change)) {
		instants := make([]domain.RowKey[domain.Millis], len(users))
		for i, user := range users {
			instants[i] = domain.RowKey[domain.Millis]{User: user, Key: domain.MaxSafeInteger}
		}
		store.LoadChangesAt(b, instants, found)
	}
	return &Corrections{pipeline: p, memberships: memberships, audit: audit, lastChange: &pipeline.UserRowTable[vip.Change]{Load: loadLastChanges}}
}

// Correction has the fields common to all membership corrections.
type Correction struct {
	CommandID domain.CommandID `json:"command_id"`
	TicketID  string           `json:"ticket_id" minLength:"1" maxLength:"128"`
}

// auditValueWithTicket is an audit record's value with its support ticket.
type auditValueWithTicket[T any] struct {
	Value    T      `json:",embed"`
	TicketID string `json:"ticket_id"`
}

// replaceSchedule overwrites the membership, and updates the decorations that depend on its level.
func (s *Service) replaceSchedule(tx *pipeline.Tx, schedule vip.Schedule, attribution vip.Attribution) (vip.Change, error) {
	change := s.applyChange(tx, vip.Extension{Schedule: schedule}, attribution)
	var items []backpack.Item
	if schedule.IsActiveAt(tx.Now) {
		items = backpack.FilterMembershipItems(s.catalog.GetCatalog(tx).GetItems(schedule.Level))
	}
	_, err := s.inventory.ApplyMembershipChange(tx, change.ToItemChange(items))
	return change, err
}
