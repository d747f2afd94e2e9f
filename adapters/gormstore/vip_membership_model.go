package gormstore

import (
	"uuid"

	"perkwallet/domain"
	"perkwallet/domain/backpack"
	"perkwallet/domain/vip"
)

type membershipModel struct {
	UserID        domain.UserID    `gorm:"column:user_id;primaryKey;type:text"`
	Level         int              `gorm:"column:level;type:bigint"`
	StartedAtMs   domain.Millis    `gorm:"column:started_at_ms;type:bigint"`
	ExpiresAtMs   domain.Millis    `gorm:"column:expires_at_ms;type:bigint"`
	ProgramType   vip.ProgramType  `gorm:"column:program_type;type:text"`
	ConfigVersion int64            `gorm:"column:config_version;type:bigint"`
	Queued        []vip.QueuedTerm `gorm:"column:queued;type:jsonb;serializer:jsonv2"`
	Version       int64            `gorm:"column:version;type:bigint"`
	BaseVersion   int64            `gorm:"column:base_version;type:bigint"`
	UpdatedAtMs   domain.Millis    `gorm:"column:updated_at_ms;type:bigint"`
}

func (membershipModel) TableName() string { return "user_vip_memberships" }

func newMembershipModel(row vip.Membership) membershipModel {
	return membershipModel{
		UserID: row.UserID, Level: row.Level, StartedAtMs: row.StartedAtMs, ExpiresAtMs: row.ExpiresAtMs,
		ProgramType: row.ProgramType, ConfigVersion: row.ConfigVersion, Queued: row.Queued, Version: row.Version,
		BaseVersion: row.BaseVersion, UpdatedAtMs: row.UpdatedAtMs,
	}
}

func (m membershipModel) toDomain() vip.Membership {
	return vip.Membership{
		UserID: m.UserID, Level: m.Level, StartedAtMs: m.StartedAtMs, ExpiresAtMs: m.ExpiresAtMs, ProgramType: m.ProgramType,
		ConfigVersion: m.ConfigVersion, Queued: m.Queued, Version: m.Version, BaseVersion: m.Version,
		UpdatedAtMs: m.UpdatedAtMs,
	}
}

type membershipChangeModel struct {
	UserID        domain.UserID    `gorm:"column:user_id;primaryKey;type:text"`
	Version       int64            `gorm:"column:version;primaryKey;type:bigint"`
	Cause         vip.Cause        `gorm:"column:cause;type:text"`
	OrderID       *uuid.UUID       `gorm:"column:order_id;type:uuid"`
	OperatorID    string           `gorm:"column:operator_id;type:text"`
	Reason        string           `gorm:"column:reason;type:text"`
	Before        *vip.Term        `gorm:"column:before_json;type:jsonb;serializer:jsonv2"`
	Level         int              `gorm:"column:level;type:bigint"`
	StartedAtMs   domain.Millis    `gorm:"column:started_at_ms;type:bigint"`
	ExpiresAtMs   domain.Millis    `gorm:"column:expires_at_ms;type:bigint"`
	ProgramType   vip.ProgramType  `gorm:"column:program_type;type:text"`
	ConfigVersion int64            `gorm:"column:config_version;type:bigint"`
	Queued        []vip.QueuedTerm `gorm:"column:queued;type:jsonb;serializer:jsonv2"`
	QueuedBefore  []vip.QueuedTerm `gorm:"column:queued_before;type:jsonb;serializer:jsonv2"`
	CommandID     domain.CommandID `gorm:"column:command_id;type:text"`
	ForfeitedMs   domain.Millis    `gorm:"column:forfeited_ms;type:bigint"`
	CreatedAtMs   domain.Millis    `gorm:"column:created_at_ms;type:bigint"`
}

func (membershipChangeModel) TableName() string { return "user_vip_history" }

func newMembershipChangeModel(row vip.Change) membershipChangeModel {
	return membershipChangeModel{
		UserID: row.UserID, Version: row.Version, Cause: row.Cause, OrderID: row.OrderID, OperatorID: row.OperatorID,
		Reason: row.Reason, Before: row.Before, Level: row.Level, StartedAtMs: row.StartedAtMs, ExpiresAtMs: row.ExpiresAtMs,
		ProgramType: row.ProgramType, ConfigVersion: row.ConfigVersion, Queued: row.Queued, QueuedBefore: row.QueuedBefore,
		CommandID: row.CommandID, ForfeitedMs: row.ForfeitedMs, CreatedAtMs: row.CreatedAtMs,
	}
}

func (m membershipChangeModel) toDomain() vip.Change {
	return vip.Change{
		UserID: m.UserID, Version: m.Version, Cause: m.Cause, OrderID: m.OrderID, OperatorID: m.OperatorID, Reason: m.Reason,
		Before: m.Before, Level: m.Level, StartedAtMs: m.StartedAtMs, ExpiresAtMs: m.ExpiresAtMs, ProgramType: m.ProgramType,
		ConfigVersion: m.ConfigVersion, Queued: m.Queued, QueuedBefore: m.QueuedBefore, CommandID: m.CommandID,
		ForfeitedMs: m.ForfeitedMs, CreatedAtMs: m.CreatedAtMs,
	}
}

type orderModel struct {
	UserID             domain.UserID                `gorm:"column:user_id;primaryKey;type:text"`
	OrderID            uuid.UUID                    `gorm:"column:order_id;primaryKey;type:uuid"`
	Level              int                          `gorm:"column:level;type:bigint"`
	PriceCoin          domain.Amount                `gorm:"column:price_coin;type:bigint"`
	ExpiresAtMs        domain.Millis                `gorm:"column:expires_at_ms;type:bigint"`
	ProgramType        vip.ProgramType              `gorm:"column:program_type;type:text"`
	ConfigVersion      int64                        `gorm:"column:config_version;type:bigint"`
	CreatedAtMs        domain.Millis                `gorm:"column:created_at_ms;type:bigint"`
	RefundedAtMs       *domain.Millis               `gorm:"column:refunded_at_ms;type:bigint"`
	MembershipVersion  int64                        `gorm:"column:membership_version;type:bigint"`
	EntitlementChanges []backpack.EntitlementChange `gorm:"column:outfit;type:jsonb;serializer:jsonv2"`
}

func (orderModel) TableName() string { return "vip_orders" }

func newOrderModel(row vip.Order) orderModel {
	return orderModel{
		UserID: row.UserID, OrderID: row.OrderID, Level: row.Level, PriceCoin: row.PriceCoin, ExpiresAtMs: row.ExpiresAtMs,
		ProgramType: row.ProgramType, ConfigVersion: row.ConfigVersion, CreatedAtMs: row.CreatedAtMs,
		RefundedAtMs: row.RefundedAtMs, MembershipVersion: row.MembershipVersion, EntitlementChanges: row.EntitlementChanges,
	}
}

func (m orderModel) toDomain() vip.Order {
	return vip.Order{
		UserID: m.UserID, OrderID: m.OrderID, Level: m.Level, PriceCoin: m.PriceCoin, ExpiresAtMs: m.ExpiresAtMs,
		ProgramType: m.ProgramType, ConfigVersion: m.ConfigVersion, CreatedAtMs: m.CreatedAtMs, RefundedAtMs: m.RefundedAtMs,
		MembershipVersion: m.MembershipVersion, EntitlementChanges: m.EntitlementChanges,
	}
}

type vipSettingsModel struct {
	UserID                    domain.UserID `gorm:"column:user_id;primaryKey;type:text"`
	RoomEntryNoticeEnabled    bool          `gorm:"column:room_entry_notice_enabled;type:boolean"`
	OnlineGlobalNoticeEnabled bool          `gorm:"column:online_global_notice_enabled;type:boolean"`
}

func (vipSettingsModel) TableName() string { return "user_vip_settings" }

func newVipSettingsModel(row vip.Settings) vipSettingsModel { return vipSettingsModel(row) }

func (m vipSettingsModel) toDomain() vip.Settings { return vip.Settings(m) }
