package gormstore

import (
	"perkwallet/domain"
	"perkwallet/domain/backpack"
	"perkwallet/domain/vip"
)

type programModel struct {
	ProgramType              vip.ProgramType   `gorm:"column:program_type;type:text"`
	LevelCount               int               `gorm:"column:level_count;type:bigint"`
	SameLevelExpiryPolicy    string            `gorm:"column:same_level_expiry_policy;type:text"`
	UpgradeExpiryPolicy      vip.UpgradePolicy `gorm:"column:upgrade_expiry_policy;type:text"`
	DowngradePurchasePolicy  string            `gorm:"column:downgrade_purchase_policy;type:text"`
	BenefitInheritancePolicy string            `gorm:"column:benefit_inheritance_policy;type:text"`
	GrantMode                vip.GrantMode     `gorm:"column:grant_mode;type:text"`
	TrialCardEnabled         bool              `gorm:"column:trial_card_enabled;type:boolean"`
	Status                   vip.Status        `gorm:"column:status;type:text"`
	ConfigVersion            int64             `gorm:"column:config_version;type:bigint"`
}

func (programModel) TableName() string { return "vip_program_configs" }

func newProgramModel(row vip.Program) programModel {
	return programModel{
		ProgramType: row.ProgramType, LevelCount: row.LevelCount, SameLevelExpiryPolicy: row.SameLevelExpiryPolicy,
		UpgradeExpiryPolicy: row.UpgradeExpiryPolicy, DowngradePurchasePolicy: row.DowngradePurchasePolicy,
		BenefitInheritancePolicy: row.BenefitInheritancePolicy, GrantMode: row.GrantMode,
		TrialCardEnabled: row.TrialCardEnabled, Status: row.Status, ConfigVersion: row.ConfigVersion,
	}
}

func (m programModel) toDomain() vip.Program {
	return vip.Program{
		ProgramType: m.ProgramType, LevelCount: m.LevelCount, SameLevelExpiryPolicy: m.SameLevelExpiryPolicy,
		UpgradeExpiryPolicy: m.UpgradeExpiryPolicy, DowngradePurchasePolicy: m.DowngradePurchasePolicy,
		BenefitInheritancePolicy: m.BenefitInheritancePolicy, GrantMode: m.GrantMode, TrialCardEnabled: m.TrialCardEnabled,
		Status: m.Status, ConfigVersion: m.ConfigVersion,
	}
}

type levelModel struct {
	Level               int                 `gorm:"column:level;primaryKey;type:bigint"`
	Name                string              `gorm:"column:name;type:text"`
	Status              vip.Status          `gorm:"column:status;type:text"`
	PriceCoin           domain.Amount       `gorm:"column:price_coin;type:bigint"`
	DurationMs          domain.Duration     `gorm:"column:duration_ms;type:bigint"`
	ResourceGroupID     backpack.GroupID    `gorm:"column:resource_group_id;type:bigint"`
	TrialCardResourceID backpack.ResourceID `gorm:"column:trial_card_resource_id;type:bigint"`
	SortOrder           int                 `gorm:"column:sort_order;type:bigint"`
}

func (levelModel) TableName() string { return "vip_levels" }

func newLevelModel(row vip.Offer) levelModel { return levelModel(row) }

func (m levelModel) toDomain() vip.Offer { return vip.Offer(m) }

type benefitModel struct {
	Level        int                 `gorm:"column:level;primaryKey;type:bigint"`
	Position     int                 `gorm:"column:position;type:bigint"`
	BenefitCode  vip.BenefitCode     `gorm:"column:benefit_code;primaryKey;type:text"`
	TrialEnabled bool                `gorm:"column:trial_enabled;type:boolean"`
	ResourceID   backpack.ResourceID `gorm:"column:resource_id;type:bigint"`
	UnlockLevel  int                 `gorm:"column:unlock_level;type:bigint"`
	MetadataJSON domain.Object       `gorm:"column:metadata_json;type:jsonb"`
}

func (benefitModel) TableName() string { return "vip_level_benefits" }

func newBenefitModel(row levelBenefit) benefitModel {
	return benefitModel{
		Level: row.Level, Position: row.Position, BenefitCode: row.BenefitCode, TrialEnabled: row.TrialEnabled,
		ResourceID: row.ResourceID, UnlockLevel: row.UnlockLevel, MetadataJSON: row.MetadataJSON,
	}
}

func (m benefitModel) toDomain() levelBenefit {
	return levelBenefit{
		Level: m.Level, Position: m.Position, BenefitCode: m.BenefitCode, TrialEnabled: m.TrialEnabled,
		ResourceID: m.ResourceID, UnlockLevel: m.UnlockLevel, MetadataJSON: m.MetadataJSON,
	}
}
