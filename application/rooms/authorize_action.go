package rooms

import (
	"context"

	"perkwallet/domain"
	"perkwallet/domain/room"
)

// AuthorizeAction decides whether VIP benefits allow a room action. An unknown user has no VIP.
func (s *Service) AuthorizeAction(ctx context.Context, caller domain.RequestContext, request room.ActionRequest) (room.Decision, error) {
	subject, err := request.GetSubject()
	if err != nil {
		return room.Decision{}, err
	}
	found, err := s.memberships.GetState(ctx, caller.ForUser(subject))
	if err != nil {
		return room.Decision{}, err
	}
	return request.AuthorizeAction(*found.State), nil
}
