package rooms

import (
	"context"
	"maps"
	"slices"

	"perkwallet/domain"
	"perkwallet/domain/event"
	"perkwallet/domain/profile"
	"perkwallet/domain/room"
	"perkwallet/ports"
)

// RenderNotices writes users' current names and avatars into the events that contain a notice. Every
// outgoing event must be rendered, and a rendered event must not be stored.
func (s *Service) RenderNotices(ctx context.Context, app domain.AppCode, events []event.Event) error {
	announcements, users := map[int]room.Announcement{}, map[domain.UserID]profile.Profile{}
	for i, e := range events {
		if announcement, ok := room.ParseAnnouncement(e); ok {
			announcements[i], users[announcement.UserID] = announcement, profile.Profile{}
		}
	}
	if len(users) == 0 {
		return nil
	}
	err := s.pipeline.RunReadOnlyTx(ctx, app, func(_ context.Context, tx ports.Tx) error {
		s.profileStore.LoadProfiles(tx, slices.Collect(maps.Keys(users)), func(user profile.Profile) { users[user.UserID] = user })
		return nil
	})
	for i, announcement := range announcements {
		events[i].Data = domain.EncodeJSON(announcement.ToPayload(users[announcement.UserID]))
	}
	return err
}
