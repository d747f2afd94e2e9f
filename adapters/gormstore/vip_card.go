package gormstore

import (
	"uuid"

	"perkwallet/domain"
	"perkwallet/domain/backpack"
	"perkwallet/domain/reconciliation"
	"perkwallet/domain/vip"
	"perkwallet/ports"
)

// A card is stored as an entitlement, which has its resource and validity period, and a row of user_vip_trial_cards,
// which has the rest. It is read through views that join the two.
var (
	cardTerms          = newTable(newCardTermsModel, cardTermsModel.toDomain, entitlements)
	trialCards         = newView(cardModel.toDomain)
	cardByID           = newLookup[domain.RowKey[uuid.UUID]](trialCards, "WHERE app_code = $1 AND user_id = $2 AND entitlement_id = $3")
	equippedCardByUser = newLookup[domain.UserID](trialCards.cloneAs("equipped_trial_cards"), "WHERE app_code = $1 AND user_id = $2")
)

// Cards implements ports.CardStore.
type Cards struct{}

func (Cards) LoadCards(b ports.Batch, keys []domain.RowKey[uuid.UUID], found func(vip.Card)) {
	cardByID.load(b, keys, found)
}

func (Cards) SaveCards(b ports.Batch, cards []vip.Card) {
	cardEntitlements := make([]backpack.Entitlement, len(cards))
	for i, card := range cards {
		cardEntitlements[i] = card.ToEntitlement()
	}
	entitlements.upsert(b, cardEntitlements...)
	cardTerms.upsert(b, cards...)
}

func (Cards) LoadCardSlots(b ports.Batch, users []domain.UserID, found func(vip.CardSlot)) {
	equippedCardByUser.load(b, users, func(card vip.Card) { found(vip.CardSlot{UserID: card.UserID, Card: &card}) })
}

func (Cards) SaveCardSlots(b ports.Batch, slots []vip.CardSlot) {
	equipmentSlots := make([]backpack.Slot, len(slots))
	for i, slot := range slots {
		equipmentSlots[i] = backpack.Slot{UserID: slot.UserID, ResourceType: backpack.CardType}
		if slot.Card != nil {
			equipmentSlots[i].EntitlementID = &slot.Card.EntitlementID
		}
	}
	equipment.upsert(b, equipmentSlots...)
}

func (Cards) listChecks(t *tx) []check {
	return []check{
		// Ending a card sets its expiry to the time of that change.
		userRangeScope.reportRows(reconciliation.TrialCards, "its expiry is neither its grant plus its duration, nor when it was ended",
			`SELECT user_id, entitlement_id FROM trial_cards WHERE `+inUserRange+`
				AND expires_at_ms <> effective_at_ms + duration_ms AND (expires_at_ms <> updated_at_ms OR expires_at_ms > effective_at_ms + duration_ms)`),
		appScope.compareSums(reconciliation.TrialCards, []string{"the count of cards", "level", "duration_ms", "effective_at_ms"},
			"SELECT user_id, CAST(entitlement_id AS text), 1, level, duration_ms, effective_at_ms FROM trial_cards WHERE app_code = $1",
			`SELECT target, card ->> 'entitlement_id', 1, CAST(card ->> 'level' AS bigint), CAST(card ->> 'duration_ms' AS bigint), CAST(card ->> 'effective_at_ms' AS bigint)
				FROM (SELECT target, `+t.parseJSON("after_json")+` AS card FROM audit_log WHERE app_code = $1 AND action LIKE 'vip_trial_card.%') AS grants`),
		// A card does not store its command_id, so an operator's or a manager's grant is found by its stored reply.
		appScope.reportMissing(reconciliation.IdempotencyRecords, missingRecordDetail,
			"SELECT user_id, CAST(entitlement_id AS text) FROM user_vip_trial_cards WHERE app_code = $1 AND source IN ('admin_grant', 'manager_grant')",
			"SELECT "+t.parseJSON("reply")+` -> 'trial_card' ->> 'entitlement_id' FROM vip_command_locks WHERE app_code = $1 AND reply LIKE '%"trial_card":{%'`),
		// A bulk grant's reason is its batch id. bulk.CommandID hashes an id of more than 59 bytes, which SQLite cannot repeat.
		appScope.reportRows(reconciliation.IdempotencyRecords, missingRecordDetail, `SELECT target, card ->> 'entitlement_id'
			FROM (SELECT target, `+t.parseJSON("after_json")+` AS card FROM audit_log WHERE app_code = $1 AND action = 'vip_trial_card.bulk_grant') AS grants
			WHERE octet_length(card ->> 'reason') <= 59 AND `+idempotencyRecords.buildMissingCondition("'system'", "grants.target", "'bulk:' || (card ->> 'reason')")),
	}
}
