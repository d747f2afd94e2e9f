package gormstore

import (
	"uuid"

	"perkwallet/domain"
	"perkwallet/domain/backpack"
	"perkwallet/domain/vip"
)

type cardTermsModel struct {
	UserID        domain.UserID   `gorm:"column:user_id;primaryKey;type:text"`
	EntitlementID uuid.UUID       `gorm:"column:entitlement_id;primaryKey;type:uuid"`
	Level         int             `gorm:"column:level;type:bigint"`
	Source        vip.CardSource  `gorm:"column:source;type:text"`
	DurationMs    domain.Duration `gorm:"column:duration_ms;type:bigint"`
	ProgramType   vip.ProgramType `gorm:"column:program_type;type:text"`
	ConfigVersion int64           `gorm:"column:config_version;type:bigint"`
}

func (cardTermsModel) TableName() string { return "user_vip_trial_cards" }

func newCardTermsModel(row vip.Card) cardTermsModel {
	return cardTermsModel{
		UserID: row.UserID, EntitlementID: row.EntitlementID, Level: row.Level, Source: row.Source, DurationMs: row.DurationMs,
		ProgramType: row.ProgramType, ConfigVersion: row.ConfigVersion,
	}
}

func (m cardTermsModel) toDomain() vip.Card {
	return vip.Card{
		UserID: m.UserID, EntitlementID: m.EntitlementID, Level: m.Level, Source: m.Source, DurationMs: m.DurationMs,
		ProgramType: m.ProgramType, ConfigVersion: m.ConfigVersion,
	}
}

// cardModel is a row of the views trial_cards and equipped_trial_cards.
type cardModel struct {
	UserID        domain.UserID       `gorm:"column:user_id;type:text"`
	EntitlementID uuid.UUID           `gorm:"column:entitlement_id;type:uuid"`
	ResourceID    backpack.ResourceID `gorm:"column:resource_id;type:bigint"`
	Level         int                 `gorm:"column:level;type:bigint"`
	Source        vip.CardSource      `gorm:"column:source;type:text"`
	DurationMs    domain.Duration     `gorm:"column:duration_ms;type:bigint"`
	EffectiveAtMs domain.Millis       `gorm:"column:effective_at_ms;type:bigint"`
	ExpiresAtMs   domain.Millis       `gorm:"column:expires_at_ms;type:bigint"`
	ProgramType   vip.ProgramType     `gorm:"column:program_type;type:text"`
	ConfigVersion int64               `gorm:"column:config_version;type:bigint"`
	UpdatedAtMs   domain.Millis       `gorm:"column:updated_at_ms;type:bigint"`
}

func (cardModel) TableName() string { return "trial_cards" }

func (m cardModel) toDomain() vip.Card {
	return vip.Card{
		UserID: m.UserID, EntitlementID: m.EntitlementID, ResourceID: m.ResourceID, Level: m.Level, Source: m.Source,
		DurationMs: m.DurationMs, EffectiveAtMs: m.EffectiveAtMs, ExpiresAtMs: m.ExpiresAtMs, ProgramType: m.ProgramType,
		ConfigVersion: m.ConfigVersion, UpdatedAtMs: m.UpdatedAtMs,
	}
}
