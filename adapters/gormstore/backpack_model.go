package gormstore

import (
	"uuid"

	"perkwallet/domain"
	"perkwallet/domain/backpack"
)

type entitlementModel struct {
	UserID        domain.UserID           `gorm:"column:user_id;primaryKey;type:text"`
	EntitlementID uuid.UUID               `gorm:"column:entitlement_id;primaryKey;type:uuid"`
	ResourceID    backpack.ResourceID     `gorm:"column:resource_id;type:bigint"`
	ResourceType  backpack.ResourceType   `gorm:"column:resource_type;type:text"`
	EffectiveAtMs domain.Millis           `gorm:"column:effective_at_ms;type:bigint"`
	ExpiresAtMs   domain.Millis           `gorm:"column:expires_at_ms;type:bigint"`
	OwnedUntilMs  domain.Millis           `gorm:"column:owned_until_ms;type:bigint"`
	MemberUntilMs domain.Millis           `gorm:"column:member_until_ms;type:bigint"`
	DeferredMs    domain.Millis           `gorm:"column:deferred_ms;type:bigint"`
	QueuedPeriods []backpack.MemberPeriod `gorm:"column:queued_periods;type:jsonb;serializer:jsonv2"`
	UpdatedAtMs   domain.Millis           `gorm:"column:updated_at_ms;type:bigint"`
}

func (entitlementModel) TableName() string { return "user_resource_entitlements" }

func newEntitlementModel(row backpack.Entitlement) entitlementModel { return entitlementModel(row) }

func (m entitlementModel) toDomain() backpack.Entitlement { return backpack.Entitlement(m) }

type equipmentSlotModel struct {
	UserID        domain.UserID         `gorm:"column:user_id;primaryKey;type:text"`
	ResourceType  backpack.ResourceType `gorm:"column:resource_type;primaryKey;type:text"`
	EntitlementID *uuid.UUID            `gorm:"column:entitlement_id;type:uuid"`
}

func (equipmentSlotModel) TableName() string { return "user_resource_equipment" }

func newEquipmentSlotModel(row backpack.Slot) equipmentSlotModel { return equipmentSlotModel(row) }

func (m equipmentSlotModel) toDomain() backpack.Slot { return backpack.Slot(m) }

// listedEntitlementModel is a row of listedEntitlementsSQL.
type listedEntitlementModel struct {
	Entitlement entitlementModel `gorm:"embedded"`
	IsEquipped  bool             `gorm:"column:is_equipped;type:boolean"`
	Level       *int             `gorm:"column:level;type:bigint"`
}

func (listedEntitlementModel) TableName() string { return "listed_entitlements" }

func (m listedEntitlementModel) toDomain() backpack.ListedEntitlement {
	return backpack.ListedEntitlement{Entitlement: m.Entitlement.toDomain(), IsEquipped: m.IsEquipped, Level: m.Level}
}
