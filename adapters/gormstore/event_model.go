package gormstore

import (
	"uuid"

	"perkwallet/domain"
	"perkwallet/domain/event"
)

type eventModel struct {
	Seq          int64         `gorm:"column:seq;primaryKey;type:bigint"`
	EventID      uuid.UUID     `gorm:"column:event_id;type:uuid"`
	Type         event.Type    `gorm:"column:type;type:text"`
	UserID       domain.UserID `gorm:"column:user_id;type:text"`
	OccurredAtMs domain.Millis `gorm:"column:occurred_at_ms;type:bigint"`
	Data         domain.JSON   `gorm:"column:data;type:text"`
}

func (eventModel) TableName() string { return "events" }

func newEventModel(row event.Event) eventModel { return eventModel(row) }

func (m eventModel) toDomain() event.Event { return event.Event(m) }

// eventCounterModel is the part of event_counters that identifies an app. Statements in event.go maintain the rest.
type eventCounterModel struct {
	AppCode domain.AppCode `gorm:"column:app_code;type:text"`
}

func (eventCounterModel) TableName() string { return "event_counters" }

func (m eventCounterModel) toDomain() domain.AppCode { return m.AppCode }
