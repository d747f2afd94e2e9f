// Package rooms is the benefits that act in rooms, and the notices that announce a user.
//
// No event or idempotency record holds a user's name or avatar, so deleting the user erases both.
package rooms

import (
	"perkwallet/application/membership"
	"perkwallet/application/outbox"
	"perkwallet/application/pipeline"
	"perkwallet/domain"
	"perkwallet/domain/profile"
	"perkwallet/domain/room"
	"perkwallet/ports"
)

// ProfileReader reads the profile of a command's user.
type ProfileReader interface {
	DeclareProfile(*pipeline.ReadPlan)
	GetProfile(*pipeline.Tx) profile.Profile
}

// Service is the benefits that act in rooms, and the online notice.
type Service struct {
	pipeline        *pipeline.Pipeline
	noticeHistories *pipeline.UserRowTable[room.NoticeHistory]
	joinRecords     *pipeline.RowTable[domain.CommandID, room.JoinRecord]
	profiles        ProfileReader
	profileStore    ports.ProfileStore
	memberships     *membership.Service
	outbox          *outbox.Outbox
}

// New returns the service.
func New(p *pipeline.Pipeline, store ports.NoticeHistoryStore, joinRecords ports.JoinRecordStore, profiles ProfileReader, profileStore ports.ProfileStore, memberships *membership.Service, events *outbox.Outbox) *Service {
	return &Service{
		pipeline: p, profiles: profiles, profileStore: profileStore, memberships: memberships, outbox: events,
		noticeHistories: &pipeline.UserRowTable[room.NoticeHistory]{Load: store.LoadNoticeHistories, Save: store.SaveNoticeHistories},
		joinRecords:     &pipeline.RowTable[domain.CommandID, room.JoinRecord]{Load: joinRecords.LoadJoinRecords, Save: joinRecords.SaveJoinRecords},
	}
}
