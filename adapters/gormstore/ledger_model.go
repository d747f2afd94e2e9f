package gormstore

import (
	"uuid"

	"perkwallet/domain"
	"perkwallet/domain/ledger"
)

type coinAccountModel struct {
	UserID         domain.UserID `gorm:"column:user_id;primaryKey;type:text"`
	Balance        domain.Amount `gorm:"column:balance;type:bigint"`
	FrozenBalance  domain.Amount `gorm:"column:frozen_balance;type:bigint"`
	LifetimeEarned domain.Amount `gorm:"column:lifetime_earned;type:bigint"`
	LifetimeSpent  domain.Amount `gorm:"column:lifetime_spent;type:bigint"`
	Version        int64         `gorm:"column:version;type:bigint"`
	BaseVersion    int64         `gorm:"column:base_version;type:bigint"`
	CreatedAt      domain.Millis `gorm:"column:created_at;type:timestamptz"`
	UpdatedAt      domain.Millis `gorm:"column:updated_at;type:timestamptz"`
}

func (coinAccountModel) TableName() string { return "coin_accounts" }

func newCoinAccountModel(row ledger.Account) coinAccountModel { return coinAccountModel(row) }

func (m coinAccountModel) toDomain() ledger.Account {
	m.BaseVersion = m.Version
	return ledger.Account(m)
}

type coinEntryModel struct {
	TransactionID uuid.UUID        `gorm:"column:transaction_id;type:uuid"`
	Kind          ledger.CoinKind  `gorm:"column:kind;type:text"`
	RefID         *uuid.UUID       `gorm:"column:ref_id;type:uuid"`
	UserID        domain.UserID    `gorm:"column:user_id;primaryKey;type:text"`
	Version       int64            `gorm:"column:version;primaryKey;type:bigint"`
	Direction     ledger.Direction `gorm:"column:direction;type:bigint"`
	Amount        domain.Amount    `gorm:"column:amount;type:bigint"`
	BalanceAfter  domain.Amount    `gorm:"column:balance_after;type:bigint"`
	Reason        string           `gorm:"column:reason;type:text"`
	CreatedAtMs   domain.Millis    `gorm:"column:created_at_ms;type:bigint"`
	CommandID     domain.CommandID `gorm:"column:command_id;type:text"`
	ExternalRef   string           `gorm:"column:external_ref;type:text"`
	TicketID      string           `gorm:"column:ticket_id;type:text"`
	OperatorID    string           `gorm:"column:operator_id;type:text"`
}

func (coinEntryModel) TableName() string { return "coin_entries" }

func newCoinEntryModel(row ledger.CoinEntry) coinEntryModel {
	return coinEntryModel{
		TransactionID: row.TransactionID, Kind: row.Kind, RefID: row.RefID, UserID: row.UserID, Version: row.Version,
		Direction: row.Direction, Amount: row.Amount, BalanceAfter: row.BalanceAfter, Reason: row.Reason,
		CreatedAtMs: row.CreatedAtMs, CommandID: row.CommandID, ExternalRef: row.ExternalRef, TicketID: row.TicketID,
		OperatorID: row.OperatorID,
	}
}

func (m coinEntryModel) toDomain() ledger.CoinEntry {
	return ledger.CoinEntry{
		TransactionID: m.TransactionID, Kind: m.Kind, RefID: m.RefID, UserID: m.UserID, Version: m.Version,
		Direction: m.Direction, Amount: m.Amount, BalanceAfter: m.BalanceAfter, Reason: m.Reason, CreatedAtMs: m.CreatedAtMs,
		CommandID: m.CommandID, ExternalRef: m.ExternalRef, TicketID: m.TicketID, OperatorID: m.OperatorID,
	}
}
