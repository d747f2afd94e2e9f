package vip

import (
	"slices"
	"uuid"

	"perkwallet/domain/backpack"
)

// WithUnequippedCard records that the order unequipped card. The record is one of the order's entitlement
// changes, with the card unchanged, so it needs no column.
func (o Order) WithUnequippedCard(card Card) Order {
	entitlement := card.ToEntitlement()
	o.EntitlementChanges = append(slices.Clip(o.EntitlementChanges), backpack.EntitlementChange{Before: entitlement, After: entitlement, PreviouslyEquipped: &card.EntitlementID})
	return o
}

// FindUnequippedCardID returns the id that WithUnequippedCard recorded, or nil.
func (o Order) FindUnequippedCardID() *uuid.UUID {
	for _, change := range o.EntitlementChanges {
		if change.After.ResourceType == backpack.CardType {
			return change.PreviouslyEquipped
		}
	}
	return nil
}
