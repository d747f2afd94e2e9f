// Package membership is users' VIP: purchases, grants, trial cards, settings and corrections.
//
// The invariants:
//
//   - A membership changes only through applyChange, together with its history row and its event.
//   - A purchase commits its debit, membership, decorations and order atomically, and a refund reverts all four.
//   - Only a user's own purchase or an operator's correction discards time. A grant never does.
//   - The equipped card changes only through setCardSlot, together with its event.
//   - Every grant and correction commits with its audit record.
package membership

import (
	"uuid"

	"perkwallet/application/catalog"
	"perkwallet/application/inventory"
	"perkwallet/application/outbox"
	"perkwallet/application/pipeline"
	"perkwallet/application/rebates"
	"perkwallet/application/wallet"
	"perkwallet/domain/vip"
	"perkwallet/ports"
)

// Service is users' memberships, orders, cards and settings.
type Service struct {
	pipeline *pipeline.Pipeline
	stores   Stores
	catalog  *catalog.Service

	memberships *pipeline.UserRowTable[vip.Membership]
	history     *pipeline.AppendOnlyTable[vip.Change]
	orders      *pipeline.RowTable[uuid.UUID, vip.Order]
	cards       *pipeline.RowTable[uuid.UUID, vip.Card]
	cardSlots   *pipeline.UserRowTable[vip.CardSlot]
	settings    *pipeline.UserRowTable[vip.Settings]

	inventory *inventory.Service
	rebates   *rebates.Service
	coins     *wallet.Coins
	outbox    *outbox.Outbox
}

// Stores are the ports of Service.
type Stores struct {
	Memberships ports.MembershipStore
	Orders      ports.OrderStore
	Cards       ports.CardStore
	Settings    ports.SettingsStore
}

// New returns the service.
func New(p *pipeline.Pipeline, stores Stores, catalog *catalog.Service, inventory *inventory.Service, rebates *rebates.Service, coins *wallet.Coins, events *outbox.Outbox) *Service {
	return &Service{
		pipeline: p, stores: stores, catalog: catalog, inventory: inventory, rebates: rebates, coins: coins, outbox: events,
		memberships: &pipeline.UserRowTable[vip.Membership]{Load: stores.Memberships.LoadMemberships, Save: stores.Memberships.SaveMemberships},
		history:     &pipeline.AppendOnlyTable[vip.Change]{Add: stores.Memberships.AddChanges},
		orders:      &pipeline.RowTable[uuid.UUID, vip.Order]{Load: stores.Orders.LoadOrders, Save: stores.Orders.SaveOrders},
		cards:       &pipeline.RowTable[uuid.UUID, vip.Card]{Load: stores.Cards.LoadCards, Save: stores.Cards.SaveCards},
		cardSlots:   &pipeline.UserRowTable[vip.CardSlot]{Load: stores.Cards.LoadCardSlots, Save: stores.Cards.SaveCardSlots},
		settings:    &pipeline.UserRowTable[vip.Settings]{Load: stores.Settings.LoadSettings, Save: stores.Settings.SaveSettings},
	}
}

// declareChange declares the reads of applyChange and of the inventory's ApplyMembershipChange.
func (s *Service) declareChange(p *pipeline.ReadPlan) {
	s.catalog.DeclareCatalog(p)
	s.memberships.Prefetch(p, p.User)
	s.inventory.DeclareDecorations(p)
	s.rebates.DeclareLastRun(p)
}

// declareChangeAndState is declareChange for a command whose reply has the state.
func (s *Service) declareChangeAndState(p *pipeline.ReadPlan) {
	s.declareChange(p)
	s.DeclareState(p, p.User)
}

func (s *Service) getMembership(tx *pipeline.Tx) vip.Membership {
	membership, _ := s.memberships.Get(tx, tx.User)
	return membership
}

// applyChange is the only way that a membership changes. It stores the membership, its history and the
// event together.
func (s *Service) applyChange(tx *pipeline.Tx, next vip.Extension, attribution vip.Attribution) vip.Change {
	attribution.OperatorID = tx.OperatorID
	membership, change := s.getMembership(tx).ApplyChange(tx.User, next, attribution, tx.Now)
	if tx.Key.Space == ports.NamespaceVip && attribution.OrderID == nil {
		change.CommandID = tx.Key.CommandID
	}
	s.memberships.Put(tx, membership)
	s.history.Append(tx, change)
	s.rebates.RecordMembershipChange(tx)
	s.outbox.EmitEvent(tx, change.ToEvent())
	return change
}
