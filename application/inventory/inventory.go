// Package inventory is users' decorations: entitlements to resources, and the slots in which they are equipped.
//
// The invariants:
//
//   - A user has at most one entitlement to each decoration, and equips at most one of each resource type.
//   - Equipping and unequipping change no expiry, and no job is needed for an entitlement to expire or resume.
//   - A membership change removes only the time that the membership provided.
//
// Trial cards are listed here, but only package membership changes them.
package inventory

import (
	"slices"
	"uuid"

	"perkwallet/application/auditlog"
	"perkwallet/application/catalog"
	"perkwallet/application/pipeline"
	"perkwallet/domain"
	"perkwallet/domain/backpack"
	"perkwallet/ports"
)

// Service reads and changes users' decorations.
type Service struct {
	pipeline    *pipeline.Pipeline
	store       ports.BackpackStore
	catalog     *catalog.Service
	audit       *auditlog.Log
	decorations *pipeline.RowTable[uuid.UUID, backpack.Entitlement]
	slots       *pipeline.RowTable[backpack.ResourceType, backpack.Slot]
}

// New returns the service.
func New(p *pipeline.Pipeline, store ports.BackpackStore, catalog *catalog.Service, audit *auditlog.Log) *Service {
	return &Service{
		pipeline: p, store: store, catalog: catalog, audit: audit,
		decorations: &pipeline.RowTable[uuid.UUID, backpack.Entitlement]{LoadAll: store.LoadDecorations, Save: store.SaveDecorations},
		slots:       &pipeline.RowTable[backpack.ResourceType, backpack.Slot]{LoadAll: store.LoadSlots, Save: store.SaveSlots},
	}
}

// getDecorations returns the user's declared decorations, evaluated at now.
func (s *Service) getDecorations(tx *pipeline.Tx, user domain.UserID, now domain.Millis) []backpack.Entitlement {
	owned := s.decorations.List(tx, user)
	for i, e := range owned {
		owned[i] = e.At(now)
	}
	return owned
}

// findDecoration returns the declared decoration with id, evaluated at tx.Now.
func (s *Service) findDecoration(tx *pipeline.Tx, user domain.UserID, id uuid.UUID) (backpack.Entitlement, bool) {
	owned := s.getDecorations(tx, user, tx.Now)
	if i := slices.IndexFunc(owned, func(e backpack.Entitlement) bool { return e.EntitlementID == id }); i >= 0 {
		return owned[i], true
	}
	return backpack.Entitlement{}, false
}

// DeclareDecorations declares the read of EquipDecoration, EndDecoration and ApplyMembershipChange.
func (s *Service) DeclareDecorations(p *pipeline.ReadPlan) { s.decorations.PrefetchAll(p, p.User) }

// DeclareSlots declares the read of UnequipSlot and RecordSlots. RevertChanges needs both declarations.
func (s *Service) DeclareSlots(p *pipeline.ReadPlan) { s.slots.PrefetchAll(p, p.User) }
