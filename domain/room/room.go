// Package room is the effect of VIP benefits in an app's rooms: protection from moderation, and notices.
//
// Rooms, members and roles are stored by the app's room server. Every rule here checks a benefit by its code, with
// the user's settings applied, and never a level.
package room

import (
	"perkwallet/domain"
	"perkwallet/domain/vip"
)

// ID names a room. It is also the id of the room's IM group.
type ID string

// Action is something that a room's owner or moderator does.
type Action string

// The actions.
const (
	Kick                Action = "kick"
	Mute                Action = "mute"
	Unmute              Action = "unmute"
	SetCustomBackground Action = "set_custom_background"
)

// Source is the authority that initiates an action.
type Source string

// Platform is the authority of bans, risk control and super-admins, which overrides every benefit.
const Platform Source = "platform"

// ErrTargetProtected is the reason why a kick or mute is not allowed.
var ErrTargetProtected = domain.NewConflictError("TARGET_PROTECTED", "the target's VIP protects them")

// protectingBenefits gives the benefit that protects a user from each action.
var protectingBenefits = map[Action]vip.BenefitCode{Kick: vip.AntiKick, Mute: vip.AntiMute}

// ActionRequest is an action that the room server is about to take.
type ActionRequest struct {
	Action   Action        `json:"action" enum:"kick,mute,unmute,set_custom_background"`
	ActorID  domain.UserID `json:"actor_id"`
	TargetID domain.UserID `json:"target_id,omitzero" doc:"Needed to kick or mute."`
	Source   Source        `json:"source,omitzero" enum:"room,platform" doc:"The default is room. No benefit stops platform."`
}

// GetSubject returns the one user whose VIP decides the request.
func (a ActionRequest) GetSubject() (domain.UserID, error) {
	if _, hasProtectingBenefit := protectingBenefits[a.Action]; !hasProtectingBenefit {
		return a.ActorID, nil
	}
	if a.TargetID == "" {
		return "", domain.NewInvalidError("target_id", "is required for action %s", a.Action)
	}
	return a.TargetID, nil
}

// Decision is the result of authorizing an ActionRequest.
type Decision struct {
	Allowed bool   `json:"allowed"`
	Reason  string `json:"reason" enum:",TARGET_PROTECTED,BENEFIT_REQUIRED"`
}

// AuthorizeAction decides the request, given the VIP state of the user that GetSubject returns.
func (a ActionRequest) AuthorizeAction(subject vip.State) Decision {
	benefit, hasProtectingBenefit := protectingBenefits[a.Action]
	switch {
	case a.Source == Platform:
	case hasProtectingBenefit && subject.RequireBenefit(benefit) == nil:
		return Decision{Reason: ErrTargetProtected.Code}
	case a.Action == SetCustomBackground && subject.ProgramConfig.ProgramType == vip.TieredPrivilegeV1 &&
		subject.RequireBenefit(vip.CustomRoomBackground) != nil:
		return Decision{Reason: vip.ErrBenefitRequired.Code}
	}
	return Decision{Allowed: true}
}
