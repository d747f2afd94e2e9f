package gormstore

import (
	"uuid"

	"perkwallet/domain"
	"perkwallet/domain/chat"
)

type priceModel struct {
	Position            int           `gorm:"column:position;type:bigint"`
	ModelCode           string        `gorm:"column:model_code;primaryKey;type:text"`
	PointsPerMessage    domain.Amount `gorm:"column:points_per_message;type:bigint"`
	InputPointsPerMtok  domain.Amount `gorm:"column:input_points_per_mtok;type:bigint"`
	OutputPointsPerMtok domain.Amount `gorm:"column:output_points_per_mtok;type:bigint"`
}

func (priceModel) TableName() string { return "model_prices" }

func newPriceModel(row positionedPrice) priceModel {
	return priceModel{
		Position: row.Position, ModelCode: row.ModelCode, PointsPerMessage: row.PointsPerMessage,
		InputPointsPerMtok: row.InputPointsPerMtok, OutputPointsPerMtok: row.OutputPointsPerMtok,
	}
}

func (m priceModel) toDomain() positionedPrice {
	return positionedPrice{
		Position: m.Position, ModelCode: m.ModelCode, PointsPerMessage: m.PointsPerMessage,
		InputPointsPerMtok: m.InputPointsPerMtok, OutputPointsPerMtok: m.OutputPointsPerMtok,
	}
}

type costEntryModel struct {
	UserID                domain.UserID    `gorm:"column:user_id;type:text"`
	MessageID             uuid.UUID        `gorm:"column:message_id;primaryKey;type:uuid"`
	EventID               domain.CommandID `gorm:"column:event_id;type:text"`
	Provider              string           `gorm:"column:provider;type:text"`
	ModelCode             string           `gorm:"column:model_code;type:text"`
	InputTokens           int64            `gorm:"column:input_tokens;type:bigint"`
	OutputTokens          int64            `gorm:"column:output_tokens;type:bigint"`
	RawCost               chat.Cost        `gorm:"column:raw_cost;type:numeric"`
	BillableCost          chat.Cost        `gorm:"column:billable_cost;type:numeric"`
	Points                domain.Amount    `gorm:"column:points;type:bigint"`
	RawCostRemainder      chat.Remainder   `gorm:"column:raw_cost_remainder;type:bigint"`
	BillableCostRemainder chat.Remainder   `gorm:"column:billable_cost_remainder;type:bigint"`
	OccurredAtMs          domain.Millis    `gorm:"column:occurred_at_ms;primaryKey;type:bigint"`
	CreatedAtMs           domain.Millis    `gorm:"column:created_at_ms;type:bigint"`
}

func (costEntryModel) TableName() string { return "user_cost_ledger" }

func newCostEntryModel(row chat.CostEntry) costEntryModel {
	return costEntryModel{
		UserID: row.UserID, MessageID: row.MessageID, EventID: row.EventID, Provider: row.Provider, ModelCode: row.ModelCode,
		InputTokens: row.InputTokens, OutputTokens: row.OutputTokens, RawCost: row.RawCost, BillableCost: row.BillableCost,
		Points: row.Points, RawCostRemainder: row.RawCostRemainder, BillableCostRemainder: row.BillableCostRemainder,
		OccurredAtMs: row.OccurredAtMs, CreatedAtMs: row.CreatedAtMs,
	}
}

func (m costEntryModel) toDomain() chat.CostEntry {
	return chat.CostEntry{
		UserID: m.UserID, MessageID: m.MessageID, EventID: m.EventID, Provider: m.Provider, ModelCode: m.ModelCode,
		InputTokens: m.InputTokens, OutputTokens: m.OutputTokens, RawCost: m.RawCost, BillableCost: m.BillableCost,
		Points: m.Points, RawCostRemainder: m.RawCostRemainder, BillableCostRemainder: m.BillableCostRemainder,
		OccurredAtMs: m.OccurredAtMs, CreatedAtMs: m.CreatedAtMs,
	}
}

// costLineModel is a row of costLinesSQL.
type costLineModel struct {
	Day                   domain.Day     `gorm:"column:day;type:bigint"`
	Messages              int64          `gorm:"column:messages;type:bigint"`
	Provider              string         `gorm:"column:provider;type:text"`
	ModelCode             string         `gorm:"column:model_code;type:text"`
	InputTokens           int64          `gorm:"column:input_tokens;type:bigint"`
	OutputTokens          int64          `gorm:"column:output_tokens;type:bigint"`
	RawCost               chat.Cost      `gorm:"column:raw_cost;type:numeric"`
	BillableCost          chat.Cost      `gorm:"column:billable_cost;type:numeric"`
	Points                domain.Amount  `gorm:"column:points;type:bigint"`
	RawCostRemainder      chat.Remainder `gorm:"column:raw_cost_remainder;type:bigint"`
	BillableCostRemainder chat.Remainder `gorm:"column:billable_cost_remainder;type:bigint"`
}

func (costLineModel) TableName() string { return "cost_lines" }

func (m costLineModel) toDomain() chat.CostLine {
	return chat.CostLine{
		Day: m.Day, Messages: m.Messages, Provider: m.Provider, ModelCode: m.ModelCode, InputTokens: m.InputTokens,
		OutputTokens: m.OutputTokens, RawCost: m.RawCost, BillableCost: m.BillableCost, Points: m.Points,
		RawCostRemainder: m.RawCostRemainder, BillableCostRemainder: m.BillableCostRemainder,
	}
}
