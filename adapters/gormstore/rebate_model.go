package gormstore

import (
	"uuid"

	"perkwallet/domain"
	"perkwallet/domain/rebate"
)

type rebateRunModel struct {
	Day           domain.Day            `gorm:"column:day;primaryKey;type:bigint"`
	ConfigVersion int64                 `gorm:"column:config_version;type:bigint"`
	Amounts       map[int]domain.Amount `gorm:"column:amounts;type:jsonb;serializer:jsonv2"`
	LastUserID    domain.UserID         `gorm:"column:last_user_id;type:text"`
	CreatedAtMs   domain.Millis         `gorm:"column:created_at_ms;type:bigint"`
	FinishedAtMs  *domain.Millis        `gorm:"column:finished_at_ms;type:bigint"`
}

func (rebateRunModel) TableName() string { return "vip_daily_coin_rebate_runs" }

func newRebateRunModel(row rebate.Run) rebateRunModel { return rebateRunModel(row) }

func (m rebateRunModel) toDomain() rebate.Run { return rebate.Run(m) }

type rebateModel struct {
	UserID      domain.UserID  `gorm:"column:user_id;primaryKey;type:text"`
	RebateID    uuid.UUID      `gorm:"column:rebate_id;type:uuid"`
	Day         domain.Day     `gorm:"column:day;primaryKey;type:bigint"`
	Level       int            `gorm:"column:level;type:bigint"`
	CoinAmount  domain.Amount  `gorm:"column:coin_amount;type:bigint"`
	ClaimedAtMs *domain.Millis `gorm:"column:claimed_at_ms;type:bigint"`
}

func (rebateModel) TableName() string { return "vip_daily_coin_rebates" }

func newRebateModel(row rebate.Rebate) rebateModel { return rebateModel(row) }

func (m rebateModel) toDomain() rebate.Rebate { return rebate.Rebate(m) }
