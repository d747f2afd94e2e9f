package console

import (
	"context"
	"time"
	"uuid"

	"perkwallet/application/membership"
	"perkwallet/domain"
	"perkwallet/domain/ledger"
)

var ticketField = field{Name: "ticket_id", Label: "Ticket", Hint: "The support case, for the audit log.", Required: true}

func newUserActions() map[string]*action {
	return map[string]*action{
		"adjust-coins": {
			Title: "Adjust coins", successMessage: "The coins have been adjusted.", loadFields: newAdjustmentFieldLoader("command_id"),
			run: withUserCaller(func(req *pageRequest, caller domain.RequestContext) error {
				return req.executeWithForm(caller, req.services.Coins.Adjust)
			}),
		},
		"adjust-points": {
			Title: "Adjust points", successMessage: "The points have been adjusted.", loadFields: newAdjustmentFieldLoader("event_id"),
			run: withUserCaller(func(req *pageRequest, caller domain.RequestContext) error {
				return req.executeWithForm(caller, req.services.PointMovements.AdjustPoints)
			}),
		},
		"grant": {
			Title: "Grant a membership", shortTitle: "Grant", Description: "Free, under the rules of a purchase.", successMessage: "The membership has been granted.", loadFields: loadGrantFields,
			run: func(req *pageRequest) error {
				return req.executeWithForm(req.Caller, req.services.Grants.GrantMembership)
			},
		},
		"grant-card": {
			Title: "Give a trial card", shortTitle: "Give a card", Description: "Its time starts now, and the user puts it on themselves.", successMessage: "The card is in the backpack.", loadFields: loadGrantFields,
			run: func(req *pageRequest) error { return req.executeWithForm(req.Caller, req.services.Grants.GrantCard) },
		},
		"adjust-vip": {
			Title: "Adjust the membership", shortTitle: "Adjust", Description: "Sets the paid level and its expiry outright. No coins move, and a trial card that is worn still counts in its place.",
			successMessage: "The membership has been adjusted.", loadFields: loadVipAdjustmentFields,
			run: withUserCaller(adjustMembership),
		},
		"refund": {
			Title: "Refund the order", shortTitle: "Refund", Description: "Returns the coins, and puts back the membership and decorations as they were before it.",
			successMessage: "The order has been refunded.", IsDestructive: true, run: withUserCaller(refundOrder),
			loadFields: func(*pageRequest) ([]field, error) {
				return []field{newIdempotencyKeyField("command_id"), ticketField}, nil
			},
		},
		"refund-points": {
			Title: "Refund the message", shortTitle: "Refund", Description: "Returns what is left of its charge. The message stays.",
			successMessage: "The points have been returned.", IsDestructive: true,
			loadFields: func(req *pageRequest) ([]field, error) {
				return []field{newIdempotencyKeyField("event_id"), {Name: "message_id", Value: req.getItemParam()}}, nil
			},
			run: withUserCaller(func(req *pageRequest, caller domain.RequestContext) error {
				return req.executeWithForm(caller, req.services.PointMovements.RefundPoints)
			}),
		},
		"give": {
			Title: "Give a decoration", successMessage: "The decoration is in the backpack.", loadFields: loadDecorationGrantFields,
			run: withUserCaller(func(req *pageRequest, caller domain.RequestContext) error {
				return req.executeWithForm(caller, req.services.Inventory.GrantDecoration)
			}),
		},
		"end": {
			Title: "End it now", shortTitle: "End", Description: "The decoration or card expires at once.", successMessage: "It has been ended.", IsDestructive: true,
			run: withUserCaller(func(req *pageRequest, caller domain.RequestContext) error {
				return req.executeWithItemID(caller, req.services.Corrections.EndEntitlement)
			}),
		},
	}
}

func withUserCaller(run func(*pageRequest, domain.RequestContext) error) func(*pageRequest) error {
	return func(req *pageRequest) error {
		caller, err := req.buildUserCaller()
		if err != nil {
			return err
		}
		return run(req, caller)
	}
}

func newAdjustmentFieldLoader(idName string) func(*pageRequest) ([]field, error) {
	return func(*pageRequest) ([]field, error) {
		return []field{
			newIdempotencyKeyField(idName),
			{Name: "direction", Label: "Direction", Kind: kindInteger, IsHalfWidth: true, Options: []option{
				{Value: formatText(ledger.Credit), Label: "Add"}, {Value: formatText(ledger.Debit), Label: "Take away"},
			}},
			{Name: "amount", Label: "Amount", Kind: kindInteger, Required: true, IsHalfWidth: true},
			ticketField,
		}, nil
	}
}

func loadGrantFields(req *pageRequest) ([]field, error) {
	levels, err := req.loadLevelOptions()
	return []field{
		newIdempotencyKeyField("command_id"), {Name: "user_id", Value: req.query.Get("id")},
		{Name: "level", Label: "Level", Kind: kindInteger, Options: levels, IsHalfWidth: true},
		{Name: "duration_ms", Label: "Days", Kind: kindDays, Hint: "Left empty, the level's own.", IsHalfWidth: true},
		{Name: "reason", Label: "Reason"},
	}, err
}

// loadVipAdjustmentFields includes expected_expires_at_ms, so that a concurrent purchase is not overwritten.
func loadVipAdjustmentFields(req *pageRequest) ([]field, error) {
	caller, err := req.buildUserCaller()
	if err != nil {
		return nil, err
	}
	result, err := req.services.Memberships.GetState(req, caller)
	if err != nil {
		return nil, err
	}
	paid := domain.ValueOrZero(result.State.PaidVip)
	level, expiry, firstOption := "", "", option{Label: "Choose a level"}
	if paid.Active {
		level, expiry, firstOption = formatText(paid.Level), formatTimestampInput(paid.ExpiresAtMs), option{Value: "0", Label: "None: end it now"}
	}
	levels, err := req.loadLevelOptions(firstOption)
	return []field{
		newIdempotencyKeyField("command_id"), {Name: "expected_expires_at_ms", Kind: kindInteger, Value: formatText(paid.ExpiresAtMs)},
		{Name: "level", Label: "Level", Kind: kindInteger, Value: level, Options: levels, Required: true, IsHalfWidth: true},
		{Name: "expires_at_ms", Label: "Expires, in UTC", Kind: kindTimestamp, Value: expiry, Required: !paid.Active, IsHalfWidth: true},
		ticketField,
	}, err
}

func formatTimestampInput(timestamp domain.Millis) string {
	return time.UnixMilli(int64(timestamp)).UTC().Format(timestampLayout)
}

func adjustMembership(req *pageRequest, caller domain.RequestContext) error {
	request, err := req.decodeForm[membership.VipAdjustment]()
	if err == nil && request.Level == 0 {
		err = req.checkMembershipEnd(caller, request)
	}
	if err == nil {
		_, err = req.services.Corrections.AdjustVip(req, caller, request)
	}
	return err
}

// checkMembershipEnd rejects a level 0 that would ignore an entered expires_at_ms, or end nothing.
// If the stored expiry is not the expected one, the use case replays the command or reports the conflict.
func (req *pageRequest) checkMembershipEnd(caller domain.RequestContext, request membership.VipAdjustment) error {
	expectedExpiry := domain.ValueOrZero(request.ExpectedExpiresAtMs)
	if request.ExpiresAtMs != 0 && formatTimestampInput(request.ExpiresAtMs) != formatTimestampInput(expectedExpiry) {
		return domain.NewInvalidError("level", "choose a level for this expiry, or clear the expiry to end the membership now")
	}
	result, err := req.services.Memberships.GetState(req, caller)
	if err != nil {
		return err
	}
	if paid := domain.ValueOrZero(result.State.PaidVip); !paid.Active && paid.ExpiresAtMs == expectedExpiry {
		return domain.NewInvalidError("level", "the user has no paid membership to end; a trial card is ended in the backpack")
	}
	return nil
}

func (req *pageRequest) loadLevelOptions(options ...option) ([]option, error) {
	table, err := req.services.Catalog.GetLevels(req, req.Caller)
	for _, level := range table.Levels {
		options = append(options, option{Value: formatText(level.Level), Label: formatText(level.Level, " · ", level.Name), IsUserText: true})
	}
	return options, err
}

func loadDecorationGrantFields(req *pageRequest) ([]field, error) {
	library, err := req.services.Catalog.GetLibrary(req, req.Caller)
	return []field{
		newIdempotencyKeyField("command_id"),
		{Name: "resource_id", Label: "Resource", Kind: kindInteger, Options: buildResourceOptions(library, isDecoration, option{Label: "None"}), Required: true, IsHalfWidth: true},
		{Name: "duration_ms", Label: "Days", Kind: kindDays, Required: true, IsHalfWidth: true},
	}, err
}

func refundOrder(req *pageRequest, caller domain.RequestContext) error {
	correction, err := req.decodeForm[membership.Correction]()
	if err != nil {
		return err
	}
	return req.executeWithItemID(caller, func(ctx context.Context, caller domain.RequestContext, order uuid.UUID) (membership.OrderRefunded, error) {
		return req.services.Corrections.RefundOrder(ctx, caller, order, correction)
	})
}
