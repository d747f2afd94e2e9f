package gormstore

import (
	"uuid"

	"perkwallet/domain"
	"perkwallet/domain/stats"
)

type checkpointModel struct {
	Version      int64         `gorm:"column:version;type:bigint"`
	BaseVersion  int64         `gorm:"column:base_version;type:bigint"`
	EventSeq     int64         `gorm:"column:event_seq;type:bigint"`
	CostsUntilMs domain.Millis `gorm:"column:costs_until_ms;type:bigint"`
	Members      map[int]int64 `gorm:"column:members;type:jsonb;serializer:jsonv2"`
	TakenAtMs    domain.Millis `gorm:"column:taken_at_ms;type:bigint"`
}

func (checkpointModel) TableName() string { return "daily_total_cursors" }

func newCheckpointModel(row stats.AggregationCheckpoint) checkpointModel {
	return checkpointModel{
		Version: row.Version, BaseVersion: row.BaseVersion, EventSeq: row.EventSeq, CostsUntilMs: row.CostsUntilMs,
		Members: row.Members, TakenAtMs: row.TakenAtMs,
	}
}

func (m checkpointModel) toDomain() stats.AggregationCheckpoint {
	return stats.AggregationCheckpoint{
		Version: m.Version, BaseVersion: m.Version, EventSeq: m.EventSeq, CostsUntilMs: m.CostsUntilMs, Members: m.Members,
		TakenAtMs: m.TakenAtMs,
	}
}

type dailyTotalModel struct {
	Day    domain.Day   `gorm:"column:day;primaryKey;type:bigint"`
	Metric stats.Metric `gorm:"column:metric;primaryKey;type:text"`
	Value  int64        `gorm:"column:value;type:bigint"`
}

func (dailyTotalModel) TableName() string { return "daily_totals" }

func newDailyTotalModel(row stats.Total) dailyTotalModel { return dailyTotalModel(row) }

func (m dailyTotalModel) toDomain() stats.Total { return stats.Total(m) }

type lateCostModel struct {
	OccurredAtMs domain.Millis `gorm:"column:occurred_at_ms;primaryKey;type:bigint"`
	MessageID    uuid.UUID     `gorm:"column:message_id;primaryKey;type:uuid"`
	Millionths   int64         `gorm:"column:millionths;type:bigint"`
	Remainder    int64         `gorm:"column:remainder;type:bigint"`
}

func (lateCostModel) TableName() string { return "late_costs" }

func newLateCostModel(row stats.LateCost) lateCostModel { return lateCostModel(row) }

func (m lateCostModel) toDomain() stats.LateCost { return stats.LateCost(m) }
