package main

import (
	"context"
	"errors"
	"strings"

	"github.com/tidwall/gjson"
)

const (
	purchaseRoute    = "POST /api/v1/vip/purchase"
	purchaseBody     = `{"command_id":"{id}","level":9}`
	cardRoute        = "POST /v1/admin/activity/vip-trial-card-grants"
	grantBody        = `{"command_id":"{id}","user_id":"{user}","level":9}`
	activeCardsRoute = "GET /api/v1/users/me/resources?resource_type=vip_trial_card&active_only=true"
	// longHistoryRowCount is the number of expired cards, and of history rows, that appendHistory's user gets.
	longHistoryRowCount = 5000
)

var (
	purchaseStep     = newRequestStep(purchaseRoute, purchaseBody)
	benefitCheckStep = newRequestStep("GET /internal/v1/users/{user}/vip/benefits/anti_kick", "")
	myVipStep        = newRequestStep("GET /api/v1/vip/me", "")
)

var vipCases = []benchCase{
	{name: "purchase", reference: tpcb, targetRatio: 1.5, isPrimary: true, measure: measureThroughput(purchaseStep)},
	{name: "benefit check", reference: selectOnly, targetRatio: 0.75, isPrimary: true, measure: measureThroughput(benefitCheckStep)},
	{name: "vip/me", reference: selectOnly, targetRatio: 0.5, isPrimary: true, measure: measureThroughput(myVipStep)},
	newReadCase("vip state", measureThroughput(newRequestStep("GET /internal/v1/users/{user}/vip", ""))),
	newReadCase("vip packages", measureThroughput(newRequestStep("GET /api/v1/vip/packages", ""))),
	newReadCase("my vip orders", measureThroughput(newRequestStep("GET /api/v1/vip/orders", ""))),
	newReadCase("vip orders", measureThroughput(newRequestStep("GET /internal/v1/users/{user}/vip/orders", ""))),
	newReadCase("vip history", measureThroughput(newRequestStep("GET /internal/v1/users/{user}/vip/history", ""))),
	newReadCase("vip settings", measureThroughput(newRequestStep("GET /api/v1/vip/settings", ""))),
	{name: "vip states, 200 users", measure: measureLatency(200, getBatchStates)},
	newWriteCase("switch a notice", measureThroughput(func(c *conn, n int) error {
		return c.sendForUser(c.pickUser(), "PATCH /api/v1/vip/settings", []string{`{"room_entry_notice_enabled":false}`, `{"room_entry_notice_enabled":true}`}[n%2])
	})),
	newWriteCase("grant a card", measureThroughput(newRequestStep(cardRoute, grantBody))),
	newWriteCase("equip and unequip a card", measureEquip("POST /api/v1/vip/trial-cards/{card}/equip", "DELETE /api/v1/vip/trial-cards/equipped")),
	newWriteCase("equip and empty a slot", measureEquip("POST /api/v1/users/me/resources/{card}/equip", "DELETE /api/v1/users/me/resources/equipped/vip_trial_card")),
	newReadCase("my backpack", measureThroughput(newRequestStep(activeCardsRoute, ""))),
	newReadCase("backpack", measureThroughput(newRequestStep("GET /internal/v1/users/{user}/resources", ""))),
	newWriteCase("grant as a manager", withPreparation(managerCount, newRoundRobinStep("PUT /v1/admin/managers/{user}", ""), measureThroughput(func(c *conn, n int) error {
		receiver := c.users[managerCount+c.random.IntN(len(c.users)-managerCount)]
		return c.sendForUser(&c.users[n%managerCount], "POST /api/v1/manager-center/vip-grants", strings.Replace(grantBody, "{user}", receiver.id, 1))
	}))),
	newWriteCase("grant a membership", withGrantMode("direct_membership", measureThroughput(newRequestStep("POST /v1/admin/activity/vip-grants", grantBody)))),
	newReadCase("vip/me, one new user", measureThroughput(newLastUserStep(1, "GET /api/v1/vip/me"))),
	newReadCase("vip/me, one veteran", withPreparation(longHistoryRowCount, appendHistory, measureThroughput(newLastUserStep(2, "GET /api/v1/vip/me")))),
	newReadCase("my backpack, one new user", measureThroughput(newLastUserStep(1, activeCardsRoute))),
	newReadCase("my backpack, one veteran", measureThroughput(newLastUserStep(2, activeCardsRoute))),
}

// managerCount managers share the manager center's load, so that none reaches the user write rate limit.
const managerCount = 500

func newLastUserStep(fromEnd int, route string) step {
	return func(c *conn, _ int) error { return c.sendForUser(&c.users[len(c.users)-fromEnd], route, "") }
}

// appendHistory adds an expired card and a history row to the second-to-last user.
func appendHistory(c *conn, _ int) error {
	longHistoryUser := &c.users[len(c.users)-2]
	return errors.Join(
		c.sendForUser(longHistoryUser, cardRoute, `{"command_id":"{id}","user_id":"{user}","level":1,"duration_ms":1}`),
		c.sendForUser(longHistoryUser, "POST /v1/admin/users/{user}/vip/adjustments", `{"command_id":"{id}","level":9,"expires_at_ms":4000000000000,"ticket_id":"T-1"}`))
}

func getBatchStates(c *conn, _ int) error {
	ids := make([]string, 200)
	for i := range ids {
		ids[i] = c.pickUser().id
	}
	return c.sendRequest("POST", "/internal/v1/vip/states", c.backend, `{"user_ids":["`+strings.Join(ids, `","`)+`"]}`)
}

// measureEquip grants each user a card, and measures equipping and unequipping it.
func measureEquip(route, unequipRoute string) measurement {
	return func(ctx context.Context, f *fixture) (result, error) {
		cards := make([]string, len(f.users))
		grantCard := func(c *conn, n int) error {
			err := newRoundRobinStep(cardRoute, grantBody)(c, n)
			cards[n] = c.getField("trial_card.entitlement_id")
			return err
		}
		return withPreparation(len(cards), grantCard, measureThroughput(func(c *conn, n int) error {
			return errors.Join(newRoundRobinStep(strings.Replace(route, "{card}", cards[n%len(cards)], 1), "")(c, n), newRoundRobinStep(unequipRoute, "")(c, n))
		}))(ctx, f)
	}
}

func withGrantMode(mode string, measure measurement) measurement {
	set := func(to string) step {
		return func(c *conn, _ int) error {
			err := c.sendRequest("GET", programPath, c.admin, "")
			program := gjson.GetBytes(c.response, "data")
			return errors.Join(err, c.sendRequest("PUT", programPath, c.admin, strings.Replace(program.Raw, program.Get("grant_mode").Raw+",", `"`+to+`",`, 1)))
		}
	}
	return func(ctx context.Context, f *fixture) (result, error) {
		measured, err := withPreparation(1, set(mode), measure)(ctx, f)
		return measured, errors.Join(err, f.runUntimed(ctx, 1, set("trial_card")))
	}
}
