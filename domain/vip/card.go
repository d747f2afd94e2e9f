package vip

import (
	"uuid"

	"perkwallet/domain"
	"perkwallet/domain/backpack"
	"perkwallet/domain/event"
)

// CardSource identifies who granted a card.
type CardSource string

// The sources of cards.
const (
	FromOperator CardSource = "admin_grant"
	FromManager  CardSource = "manager_grant"
	FromCampaign CardSource = "bulk_grant"
)

// GetDefaultDuration returns a card's duration when its grant specifies none. 0 means the level's duration_ms.
func (s CardSource) GetDefaultDuration() domain.Duration {
	if s == FromManager {
		return 30 * domain.OneDay
	}
	return 0
}

// Card is a trial of a level for a fixed interval, which starts at the grant whether or not the card is equipped.
type Card struct {
	UserID        domain.UserID       `json:"-"`
	EntitlementID uuid.UUID           `json:"entitlement_id"`
	ResourceID    backpack.ResourceID `json:"resource_id"`
	Level         int                 `json:"level"`
	Source        CardSource          `json:"source" enum:"admin_grant,manager_grant,bulk_grant"`
	DurationMs    domain.Duration     `json:"duration_ms"`
	EffectiveAtMs domain.Millis       `json:"effective_at_ms"`
	ExpiresAtMs   domain.Millis       `json:"expires_at_ms"`
	Origin
	UpdatedAtMs domain.Millis `json:"-"`
}

// RowKey returns the card's key.
func (c Card) RowKey() domain.RowKey[uuid.UUID] {
	return domain.RowKey[uuid.UUID]{User: c.UserID, Key: c.EntitlementID}
}

// WrittenAt returns the time of the last change.
func (c Card) WrittenAt() domain.Millis { return c.UpdatedAtMs }

// ToEntitlement returns the card as an item of the backpack.
func (c Card) ToEntitlement() backpack.Entitlement {
	return backpack.Entitlement{
		UserID: c.UserID, EntitlementID: c.EntitlementID, ResourceID: c.ResourceID, ResourceType: backpack.CardType,
		EffectiveAtMs: c.EffectiveAtMs, ExpiresAtMs: c.ExpiresAtMs, OwnedUntilMs: c.ExpiresAtMs, UpdatedAtMs: c.UpdatedAtMs,
	}
}

// CardGrant is the input of IssueCard. A zero Duration means the level's own.
type CardGrant struct {
	ID       uuid.UUID
	User     domain.UserID
	Level    int
	Duration domain.Duration
	Source   CardSource
}

// IssueCard creates a card. Its level is independent of the user's membership and other cards.
func (c *Catalog) IssueCard(grant CardGrant, now domain.Millis) (Card, error) {
	if err := c.Program.CheckCardsEnabled(); err != nil {
		return Card{}, err
	}
	offer, err := c.GetOffer(grant.Level)
	if err != nil {
		return Card{}, err
	}
	card := Card{
		UserID: grant.User, EntitlementID: grant.ID, ResourceID: offer.TrialCardResourceID, Level: grant.Level, Source: grant.Source,
		DurationMs: grant.Duration, EffectiveAtMs: now, Origin: c.Program.GetOrigin(), UpdatedAtMs: now,
	}
	if card.DurationMs == 0 {
		card.DurationMs = offer.DurationMs
	}
	card.ExpiresAtMs, err = now.Add(card.DurationMs)
	return card, err
}

// CardSlot references the user's equipped card, which may have expired since. Equipping or replacing a card
// changes only the reference, never a card.
type CardSlot struct {
	UserID domain.UserID
	Card   *Card
}

// Owner returns UserID.
func (s CardSlot) Owner() domain.UserID { return s.UserID }

// WrittenAt returns the time of the equipped card's last change.
func (s CardSlot) WrittenAt() domain.Millis {
	if s.Card == nil {
		return 0
	}
	return s.Card.UpdatedAtMs
}

// GetCardID returns the id of the equipped card, or uuid.Nil().
func (s CardSlot) GetCardID() uuid.UUID {
	if s.Card == nil {
		return uuid.Nil()
	}
	return s.Card.EntitlementID
}

// OverridesLevel reports whether the slot has an active card below level, which would override it.
func (s CardSlot) OverridesLevel(level int, now domain.Millis) bool {
	return s.Card != nil && s.Card.Level < level && now < s.Card.ExpiresAtMs
}

// EquipCard returns the slot with card in it.
func (p Program) EquipCard(card Card, now domain.Millis) (CardSlot, error) {
	if err := p.CheckCardsEnabled(); err != nil {
		return CardSlot{}, err
	}
	if !card.ToEntitlement().IsActive(now) {
		return CardSlot{}, backpack.ErrEntitlementExpired
	}
	return CardSlot{UserID: card.UserID, Card: &card}, nil
}

// TrialCardGranted is the event of a new card.
type TrialCardGranted struct{ Card }

// EventType implements event.Payload.
func (TrialCardGranted) EventType() event.Type { return "VipTrialCardGranted" }

// TrialCardChanged is the event of a card being equipped or unequipped.
type TrialCardChanged struct {
	TrialCard *Card `json:"trial_card" doc:"The card now worn, or null."`
}

// EventType implements event.Payload.
func (TrialCardChanged) EventType() event.Type { return "VipTrialCardChanged" }
