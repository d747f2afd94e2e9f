package gormstore

import (
	"uuid"

	"perkwallet/domain"
	"perkwallet/domain/ledger"
	"perkwallet/domain/points"
)

type pointAccountModel struct {
	UserID         domain.UserID `gorm:"column:user_id;primaryKey;type:text"`
	Balance        domain.Amount `gorm:"column:balance;type:bigint"`
	FrozenBalance  domain.Amount `gorm:"column:frozen_balance;type:bigint"`
	LifetimeEarned domain.Amount `gorm:"column:lifetime_earned;type:bigint"`
	LifetimeSpent  domain.Amount `gorm:"column:lifetime_spent;type:bigint"`
	Version        int64         `gorm:"column:version;type:bigint"`
	BaseVersion    int64         `gorm:"column:base_version;type:bigint"`
	CreatedAt      domain.Millis `gorm:"column:created_at;type:timestamptz"`
	UpdatedAt      domain.Millis `gorm:"column:updated_at;type:timestamptz"`
	OpenHolds      int           `gorm:"column:open_holds;type:bigint"`
}

func (pointAccountModel) TableName() string { return "user_points" }

func newPointAccountModel(row points.Account) pointAccountModel {
	return pointAccountModel{
		UserID: row.UserID, Balance: row.Balance, FrozenBalance: row.FrozenBalance, LifetimeEarned: row.LifetimeEarned,
		LifetimeSpent: row.LifetimeSpent, Version: row.Version, BaseVersion: row.BaseVersion, CreatedAt: row.CreatedAt,
		UpdatedAt: row.UpdatedAt, OpenHolds: row.OpenHolds,
	}
}

func (m pointAccountModel) toDomain() points.Account {
	return points.Account{
		UserID: m.UserID, Balance: m.Balance, FrozenBalance: m.FrozenBalance, LifetimeEarned: m.LifetimeEarned,
		LifetimeSpent: m.LifetimeSpent, Version: m.Version, BaseVersion: m.Version, CreatedAt: m.CreatedAt,
		UpdatedAt: m.UpdatedAt, OpenHolds: m.OpenHolds,
	}
}

type pointEntryModel struct {
	ID           uuid.UUID         `gorm:"column:id;type:uuid"`
	UserID       domain.UserID     `gorm:"column:user_id;primaryKey;type:text"`
	Version      int64             `gorm:"column:version;primaryKey;type:bigint"`
	Direction    ledger.Direction  `gorm:"column:direction;type:bigint"`
	Amount       domain.Amount     `gorm:"column:amount;type:bigint"`
	BalanceAfter domain.Amount     `gorm:"column:balance_after;type:bigint"`
	ChangeType   points.ChangeType `gorm:"column:change_type;type:text"`
	BizType      string            `gorm:"column:biz_type;type:text"`
	BizID        *uuid.UUID        `gorm:"column:biz_id;type:uuid"`
	EventSpace   string            `gorm:"column:event_space;type:text"`
	EventID      domain.CommandID  `gorm:"column:event_id;type:text"`
	OperatorID   *string           `gorm:"column:operator_id;type:text"`
	Metadata     points.Metadata   `gorm:"column:metadata;type:jsonb;serializer:jsonv2"`
	OccurredAt   domain.Millis     `gorm:"column:occurred_at;type:timestamptz"`
	CreatedAt    domain.Millis     `gorm:"column:created_at;type:timestamptz"`
}

func (pointEntryModel) TableName() string { return "points_ledger" }

func newPointEntryModel(row points.Entry) pointEntryModel {
	return pointEntryModel{
		ID: row.ID, UserID: row.UserID, Version: row.Version, Direction: row.Direction, Amount: row.Amount,
		BalanceAfter: row.BalanceAfter, ChangeType: row.ChangeType, BizType: row.BizType, BizID: row.BizID,
		EventSpace: row.EventSpace, EventID: row.EventID, OperatorID: row.OperatorID, Metadata: row.Metadata,
		OccurredAt: row.OccurredAt, CreatedAt: row.CreatedAt,
	}
}

func (m pointEntryModel) toDomain() points.Entry {
	return points.Entry{
		ID: m.ID, UserID: m.UserID, Version: m.Version, Direction: m.Direction, Amount: m.Amount, BalanceAfter: m.BalanceAfter,
		ChangeType: m.ChangeType, BizType: m.BizType, BizID: m.BizID, EventSpace: m.EventSpace, EventID: m.EventID,
		OperatorID: m.OperatorID, Metadata: m.Metadata, OccurredAt: m.OccurredAt, CreatedAt: m.CreatedAt,
	}
}

type holdModel struct {
	UserID      domain.UserID     `gorm:"column:user_id;type:text"`
	HoldID      uuid.UUID         `gorm:"column:hold_id;primaryKey;type:uuid"`
	Amount      domain.Amount     `gorm:"column:amount;type:bigint"`
	Status      points.HoldStatus `gorm:"column:status;type:text"`
	ExpiresAtMs domain.Millis     `gorm:"column:expires_at_ms;type:bigint"`
	CreatedAtMs domain.Millis     `gorm:"column:created_at_ms;type:bigint"`
	ModelCode   string            `gorm:"column:model_code;type:text"`
}

func (holdModel) TableName() string { return "point_holds" }

func newHoldModel(row points.Hold) holdModel { return holdModel(row) }

func (m holdModel) toDomain() points.Hold { return points.Hold(m) }
