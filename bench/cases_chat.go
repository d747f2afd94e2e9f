package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"perkwallet/ports/paging"
)

// Users' ids are UUIDs, so each user's one session has the user's own id.
const (
	chatUserPath       = "/internal/v1/users/{user}"
	chatPointsPath     = chatUserPath + "/points"
	backendSessionPath = chatUserPath + "/sessions/{user}"
	clientSessionPath  = "/api/v1/sessions/{user}"
	chargeRoute        = "POST " + backendSessionPath + "/messages"
	holdBody           = `{"event_id":"{id}","model_code":"large","input_tokens":800,"max_output_tokens":1000}`
	pricesBody         = `{"models":[{"model_code":"large","points_per_message":1,"input_points_per_mtok":1000,"output_points_per_mtok":4000}]}`
)

var (
	assistantText   = strings.Repeat("Forty characters of the model's answer. ", 10)
	assistantFields = `"event_id":"{id}","role":"assistant","content":"` + assistantText +
		`","model_code":"large","provider":"acme","input_tokens":800,"output_tokens":100,"cost":"0.001250","latency_ms":900`
	chargeBody = "{" + assistantFields + "}"
)

var chatCases = []benchCase{
	{name: "charged message", reference: tpcb, targetRatio: 1.5, isPrimary: true, measure: withChatData(withStorageGrowth(measureThroughput(newRequestStep(chargeRoute, chargeBody))))},
	{name: "charged message, one session", reference: tpcb, targetRatio: 1.5, isPrimary: true, measure: withChatData(measureThroughput(newFirstUserStep(chargeRoute, chargeBody)))},
	{name: "hold and settle", reference: tpcb, targetRatio: 0.6, isPrimary: true, measure: withChatData(measureThroughput(
		newChainedStep("POST "+chatPointsPath+"/holds", holdBody, "hold.hold_id", chargeRoute, `{"hold_id":"{created}",`+assistantFields+"}")))},

	newWriteCase("hold and release", withChatData(measureThroughput(newChainedStep("POST "+chatPointsPath+"/holds", holdBody, "hold.hold_id", "DELETE "+chatPointsPath+"/holds/{created}", "")))),
	newWriteCase("hold for 1 ms and read", withChatData(measureThroughput(
		newChainedStep("POST "+chatPointsPath+"/holds", `{"event_id":"{id}","amount":5,"ttl_ms":1}`, "hold.hold_id", "GET "+chatPointsPath+"/holds/{created}", "")))),
	newWriteCase("charge and refund", withChatData(measureThroughput(
		newChainedStep(chargeRoute, chargeBody, "message.id", "POST "+chatPointsPath+"/refunds", `{"event_id":"{id}","message_id":"{created}"}`)))),
	newWriteCase("charge and delete a message", withChatData(measureThroughput(newChainedStep(chargeRoute, chargeBody, "message.id", "DELETE "+backendSessionPath+"/messages/{created}", "")))),
	newWriteCase("post and delete my message", withChatData(measureThroughput(
		newChainedStep("POST "+clientSessionPath+"/messages", `{"event_id":"{id}","content":"`+assistantText+`"}`, "message.id", "DELETE "+clientSessionPath+"/messages/{created}", "")))),
	newWriteCase("open and delete a session", measureThroughput(newChainedStep("POST "+chatUserPath+"/sessions", "{}", "id", "DELETE "+chatUserPath+"/sessions/{created}", ""))),
	newWriteCase("open and delete my session", measureThroughput(newChainedStep("POST /api/v1/sessions", "{}", "id", "DELETE /api/v1/sessions/{created}", ""))),
	newChatWriteCase("store a snapshot", "PATCH "+backendSessionPath, `{"state_snapshot":{"step":3,"summary":"`+assistantText+`"}}`),
	newChatWriteCase("rename my session", "PATCH "+clientSessionPath, `{"title":"Holiday plans"}`),
	newChatWriteCase("point grant", "POST "+chatPointsPath+"/grants", `{"event_id":"{id}","amount":7}`),
	newChatWriteCase("point adjustment", "POST /v1/admin/users/{user}/points/adjustments", `{"event_id":"{id}","direction":1,"amount":7,"ticket_id":"T-1"}`),
	newChatWriteCase("change my settings", "PATCH /api/v1/users/me", `{"settings":{"preferences":{"timezone":"Europe/Paris"}}}`),

	newChatReadCase("point balance", chatPointsPath),
	newChatReadCase("my point balance", "/api/v1/points/me"),
	newChatReadCase("my point ledger", "/api/v1/points/ledger"),
	newChatReadCase("point ledger", chatPointsPath+"/ledger"),
	newChatReadCase("messages", backendSessionPath+"/messages"),
	newChatReadCase("session", backendSessionPath),
	newChatReadCase("my session", clientSessionPath),
	newChatReadCase("sessions", chatUserPath+"/sessions"),
	newChatReadCase("my sessions", "/api/v1/sessions"),
	newChatReadCase("my messages", clientSessionPath+"/messages"),
	newChatReadCase("profile", chatUserPath),
	newChatReadCase("my profile", "/api/v1/users/me"),
	newChatReadCase("user search", "/v1/admin/users?q=user_12"),
	newChatReadCase("model prices", "/internal/v1/model-prices"),
	newChatReadCase("my model prices", "/api/v1/model-prices"),

	{name: "read and put the model prices", measure: withChatData(measureLatency(configWriteCount, newGetAndPutStep("/v1/admin/model-prices")))},
	{name: "cost report", measure: withChatData(measureLatency(5, newRequestStep("GET /v1/admin/costs", "")))},
	{name: "register and delete a user", measure: measureLatency(200, newTemporaryUserStep("DELETE "+chatUserPath))},
	{name: "register and delete myself", measure: measureLatency(200, newTemporaryUserStep("DELETE /api/v1/users/me"))},
}

func newChatReadCase(name, path string) benchCase {
	return newReadCase(name, withChatData(measureThroughput(newRequestStep("GET "+path, ""))))
}

func newChatWriteCase(name, route, body string) benchCase {
	return newWriteCase(name, withChatData(measureThroughput(newRequestStep(route, body))))
}

// withChatData creates the model prices, and points and a session for each user, unless prices already exist.
func withChatData(measure measurement) measurement {
	setUpUser := func(c *conn, n int) error {
		return errors.Join(
			c.sendForUser(&c.users[n], "POST "+chatPointsPath+"/grants", `{"event_id":"{id}","amount":1000000000000}`),
			c.sendForUser(&c.users[n], "POST "+chatUserPath+"/sessions", `{"session_id":"{user}","title":"Holiday plans"}`))
	}
	return func(ctx context.Context, f *fixture) (result, error) {
		var prices int
		if err := f.db.QueryRowContext(ctx, "SELECT count(*) FROM model_prices").Scan(&prices); err != nil {
			return result{}, err
		}
		if prices > 0 {
			return measure(ctx, f)
		}
		return withPreparation(userCount, setUpUser, withPreparation(1, newRequestStep("PUT /v1/admin/model-prices", pricesBody), measure))(ctx, f)
	}
}

// newChainedStep sends two requests for one user. In the second, {created} is replaced with field of the first response.
func newChainedStep(route, body, field, nextRoute, nextBody string) step {
	return func(c *conn, _ int) error {
		u := c.pickUser()
		if err := c.sendForUser(u, route, body); err != nil {
			return err
		}
		createdID := c.getField(field)
		return c.sendForUser(u, strings.Replace(nextRoute, "{created}", createdID, 1), strings.Replace(nextBody, "{created}", createdID, 1))
	}
}

// newTemporaryUserStep registers a new user, and sends one request for that user.
func newTemporaryUserStep(route string) step {
	return func(c *conn, _ int) error {
		u := newUser(c.newID())
		return errors.Join(c.sendForUser(&u, "PUT "+chatUserPath, "{}"), c.sendForUser(&u, route, ""))
	}
}

// Each script inserts {count} rows for {user}, as the API would. {n} defines the series of i.
var (
	messageSeedSQL = []string{
		`INSERT INTO sessions (app_code, user_id, id, session_type, status, message_count) VALUES ('bench', '{user}', '{user}', 'chat', 'active', {count})`,
		`{n} INSERT INTO messages (app_code, user_id, session_id, seq, id, role, visibility_mask, content)
			SELECT 'bench', '{user}', '{user}', i, {uuid}, 'user', 3, {text} FROM n`,
	}
	costSeedSQL = []string{
		`{n} INSERT INTO user_cost_ledger (app_code, user_id, occurred_at_ms, created_at_ms, message_id, event_id, provider, model_code, points, input_tokens, output_tokens, raw_cost, billable_cost)
			SELECT 'bench', '{user}', {now} - i * 2000, {now} - i * 2000, {uuid}, 'e' || i, 'acme', 'model-' || (i % 5), 2, 800, 100, 1, 1 FROM n`,
	}
	pointEntrySeedSQL = []string{
		`UPDATE user_points SET balance = {count}, lifetime_earned = {count}, version = {count} WHERE app_code = 'bench' AND user_id = '{user}'`,
		`{n} INSERT INTO points_ledger (app_code, user_id, version, id, direction, amount, balance_after, change_type, biz_type, event_space, event_id, metadata)
			SELECT 'bench', '{user}', i, {uuid}, 1, 1, i, 'grant', 'chat', 'backend', 'e' || i,
			'{"schema_version":1,"reason_code":"CHAT_GRANT","operator_type":"system","run_id":"r","request_id":null}' FROM n`,
	}
)

// measurePagination measures full pages at random positions in a list of count rows, and notes their
// latency relative to a list of 100 rows.
func measurePagination(path string, count int, seedSQL []string) measurement {
	return func(ctx context.Context, f *fixture) (result, error) {
		small, err := f.measurePages(ctx, path, 100, seedSQL)
		if err != nil {
			return result{}, err
		}
		large, err := f.measurePages(ctx, path, count, seedSQL)
		large.note = fmt.Sprintf("%.2f times as long as from 100", small.computeRate()/large.computeRate())
		return large, errors.Join(err, small.firstError)
	}
}

// newSeededUser registers a user, and inserts count rows with seedSQL.
func (f *fixture) newSeededUser(ctx context.Context, count int, seedSQL []string) (owner user, err error) {
	err = f.runUntimed(ctx, 1, func(c *conn, _ int) error {
		owner = newUser(c.newID())
		return c.sendForUser(&owner, "PUT "+chatUserPath, "{}")
	})
	randomUUIDSQL := "gen_random_uuid()"
	if f.isSQLite {
		randomUUIDSQL = "lower(hex(randomblob(16)))"
	}
	substitute := strings.NewReplacer("{user}", owner.id, "{count}", fmt.Sprint(count), "{now}", fmt.Sprint(time.Now().UnixMilli()), "{uuid}", randomUUIDSQL, "{text}", "'"+strings.ReplaceAll(assistantText, "'", "''")+"'",
		"{n}", fmt.Sprintf("WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < %d)", count))
	for _, statement := range seedSQL {
		if err == nil {
			_, err = f.db.ExecContext(ctx, substitute.Replace(statement))
		}
	}
	return owner, err
}

// measureCostReport measures a report over 23 days of messages.
func measureCostReport(ctx context.Context, f *fixture) (result, error) {
	if _, err := f.newSeededUser(ctx, 1_000_000, costSeedSQL); err != nil {
		return result{}, err
	}
	return measureLatency(5, newRequestStep("GET /v1/admin/costs", ""))(ctx, f)
}

// measureErasure measures the deletion of a user with count messages, which runs the same code as erase-text.
func measureErasure(count int) measurement {
	return func(ctx context.Context, f *fixture) (result, error) {
		owner, err := f.newSeededUser(ctx, count, messageSeedSQL)
		if err != nil {
			return result{}, err
		}
		return measureLatency(1, func(c *conn, _ int) error { return c.sendForUser(&owner, "DELETE "+chatUserPath, "") })(ctx, f)
	}
}

func (f *fixture) measurePages(ctx context.Context, path string, count int, seedSQL []string) (result, error) {
	owner, err := f.newSeededUser(ctx, count, seedSQL)
	if err != nil {
		return result{}, err
	}
	const margin = paging.DefaultPageSize + 1
	return f.runTimedLoad(ctx, func(c *conn, _ int) error {
		from := paging.Position{Number: int64(margin + c.random.IntN(count-2*margin))}
		return c.sendForUser(&owner, "GET "+path+"?cursor="+from.EncodeCursor(), "")
	}), nil
}
