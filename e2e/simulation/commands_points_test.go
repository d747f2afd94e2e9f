package simulation

import (
	"context"
	"uuid"

	"perkwallet/application/conversation"
	"perkwallet/application/metering"
	"perkwallet/application/users"
	"perkwallet/domain"
	"perkwallet/domain/chat"
	"perkwallet/domain/ledger"
)

func grantPoints(u *user, caller domain.RequestContext, id domain.CommandID) command {
	r := conversation.PointGrant{EventID: id, Amount: u.pickAmount(60)}
	return command{
		func(ctx context.Context, s services) (any, error) {
			return s.PointMovements.GrantPoints(ctx, caller, r)
		},
		func(model *userModel, m commandContext) expectation { return model.movePoints(m, int64(r.Amount)) },
	}
}

func adjustPoints(u *user, caller domain.RequestContext, id domain.CommandID) command {
	r := conversation.PointAdjustment{EventID: id, Direction: pickRandom(u.random, ledger.Credit, ledger.Debit, ledger.Debit), Amount: u.pickAmountNear(u.getAvailablePoints()), TicketID: "T"}
	return command{
		func(ctx context.Context, s services) (any, error) {
			return s.PointMovements.AdjustPoints(ctx, caller, r)
		},
		func(model *userModel, m commandContext) expectation {
			return model.movePoints(m, int64(r.Direction)*int64(r.Amount))
		},
	}
}

func placeHold(u *user, caller domain.RequestContext, id domain.CommandID) command {
	r := metering.HoldRequest{EventID: id, Amount: u.pickAmountNear(u.getAvailablePoints()), TTLMs: domain.Duration(min(day, pickDuration(u.random)))}
	if u.drawOneIn(2) {
		r.Amount, r.ModelCode, r.InputTokens, r.MaxOutputTokens = 0, "m", new(int64(0)), new(u.random.Int64N(8000))
	}
	return command{
		func(ctx context.Context, s services) (any, error) { return s.Metering.PlaceHold(ctx, caller, r) },
		func(model *userModel, m commandContext) expectation {
			if r.ModelCode != "" {
				return model.placeHold(m, m.computePrice(*r.MaxOutputTokens), int64(r.TTLMs), true)
			}
			return model.placeHold(m, int64(r.Amount), int64(r.TTLMs), false)
		},
	}
}

func releaseHold(u *user, caller domain.RequestContext, _ domain.CommandID) command {
	if len(u.holds) == 0 {
		return command{}
	}
	i := u.random.IntN(len(u.holds))
	return command{
		func(ctx context.Context, s services) (any, error) {
			return s.Points.ReleaseHold(ctx, caller, uuid.MustParse(u.holds[i].id))
		},
		func(model *userModel, m commandContext) expectation { return model.releaseHold(m, i) },
	}
}

func postUserMessage(u *user, caller domain.RequestContext, id domain.CommandID) command {
	r := conversation.UserMessage{EventID: id, Content: "hello"}
	return command{
		func(ctx context.Context, s services) (any, error) {
			return s.Messages.PostMessage(ctx, caller, u.sessionID, r)
		},
		(*userModel).postUserMessage,
	}
}

func (u *user) newAssistantMessage(id domain.CommandID) conversation.BackendMessage {
	return conversation.BackendMessage{EventID: id, Role: chat.RoleAssistant, Content: "hi", ModelCode: "m", OutputTokens: u.random.Int64N(8000)}
}

func chargeMessage(u *user, caller domain.RequestContext, id domain.CommandID) command {
	r := u.newAssistantMessage(id)
	return command{
		func(ctx context.Context, s services) (any, error) {
			return s.Messages.ChargeMessage(ctx, caller, u.sessionID, r)
		},
		func(model *userModel, m commandContext) expectation { return model.chargeMessage(m, r.OutputTokens) },
	}
}

func settleHold(u *user, caller domain.RequestContext, id domain.CommandID) command {
	if len(u.holds) == 0 {
		return command{}
	}
	r, i := u.newAssistantMessage(id), u.random.IntN(len(u.holds))
	r.HoldID, r.KeepHold = new(uuid.MustParse(u.holds[i].id)), u.drawOneIn(3)
	r.ModelCode = pickRandom(u.random, "m", "m", "", "unlisted")
	return command{
		func(ctx context.Context, s services) (any, error) {
			return s.Messages.ChargeMessage(ctx, caller, u.sessionID, r)
		},
		func(model *userModel, m commandContext) expectation {
			return model.settleHold(m, r.OutputTokens, i, r.KeepHold, r.ModelCode == "m")
		},
	}
}

func refundPoints(u *user, caller domain.RequestContext, id domain.CommandID) command {
	message, err := uuid.Parse(u.lastChargedMessageID)
	if err != nil {
		return command{}
	}
	r := conversation.PointRefund{EventID: id, MessageID: message, Amount: u.pickAmountNear(u.refundablePoints)}
	return command{
		func(ctx context.Context, s services) (any, error) {
			return s.PointMovements.RefundPoints(ctx, caller, r)
		},
		func(model *userModel, m commandContext) expectation { return model.refundPoints(m, int64(r.Amount)) },
	}
}

func editSession(u *user, caller domain.RequestContext, _ domain.CommandID) command {
	status := pickRandom[chat.Status](u.random, "active", "active", "active", "archived")
	r := conversation.SessionPatch{Status: &status}
	return command{
		func(ctx context.Context, s services) (any, error) {
			return s.Sessions.EditSession(ctx, caller, u.sessionID, r)
		},
		func(model *userModel, m commandContext) expectation {
			return model.setSessionEnded(m, status != "active")
		},
	}
}

func deleteUser(_ *user, caller domain.RequestContext, _ domain.CommandID) command {
	return command{
		func(ctx context.Context, s services) (any, error) { return s.Users.DeleteUser(ctx, caller) },
		func(model *userModel, m commandContext) expectation { return model.setDeleted(m, true) },
	}
}

func restoreUser(u *user, caller domain.RequestContext, _ domain.CommandID) command {
	if !u.deleted {
		return command{}
	}
	r := users.Registration{Restore: true}
	return command{
		func(ctx context.Context, s services) (any, error) { return s.Users.PutUser(ctx, caller, r) },
		func(model *userModel, m commandContext) expectation { return model.setDeleted(m, false) },
	}
}
