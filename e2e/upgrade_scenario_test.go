package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"perkwallet/e2e/testenv"
)

// recordFixture fills a store through every route of the build under test. Each request sets every
// field that it can, so that a replay proves the JSON names in its fingerprint.
func recordFixture(t *testing.T, directory string, store testenv.Store) {
	s := startInstance(t, store, allowLoopback)
	recorded := &recording{NowMs: epoch + day + 2*hour, Keys: map[string]string{}, IDs: map[string]string{}}
	tiered, legacy := recorder{recorded, s, "fami"}, recorder{recorded, s, "lalu"}
	tiered.setClock(epoch + hour)
	tiered.createApp(tieredPreset)
	legacy.createApp(legacyPreset)
	tiered.writeSinks()
	for _, r := range []recorder{tiered, legacy} {
		r.writeCoins()
		r.writeMemberships()
		r.writeBulkFiles()
	}
	legacy.recordWrite("admin", "POST /v1/admin/activity/vip-grants", body{"command_id": "grant", "user_id": "carol", "level": 2, "duration_ms": 9 * day, "reason": "prize"})
	tiered.setClock(epoch + day + hour)
	tiered.writeRebates()
	tiered.writeCards()
	tiered.writeChat()
	tiered.writeParkedEvents()
	tiered.setClock(recorded.NowMs)
	for job := range strings.FieldsSeq("expire-holds daily-totals erase-text prune") {
		tiered.recordWrite("admin", "POST /v1/admin/jobs/"+job+"/run", nil)
	}
	tiered.recordReplays()
	tiered.readState()
	legacy.readState()
	tiered.readChat()
	tiered.requireEveryRoute()
	s.stop()
	saveFixture(t, directory, store, recorded)
}

func (r recorder) setClock(nowMs int64) {
	r.recordWrite("root", "PUT /v1/admin/test-clock", body{"now_ms": nowMs})
}

// createApp activates every level. Two levels grant a frame that expires with the membership, and a timed medal.
func (r recorder) createApp(preset string) {
	r.recordWrite("root", "PUT /v1/admin/apps/"+r.app, body{
		"name": "应用 " + r.app, "preset": preset, "welcome_points": 100, "cors_origins": []string{"https://app.example.com"}, "auth": body{"hs256_secret": secretPrefix + r.app},
	})
	for _, role := range []string{"admin", "service", "viewer"} {
		r.Keys[r.app+" "+role] = r.recordWrite("root", "POST /v1/admin/keys", body{"name": role, "role": role}).getString("key")
	}
	r.recordWrite("admin", "DELETE /v1/admin/keys/"+r.recordWrite("admin", "POST /v1/admin/keys", body{"name": "revoked", "role": "admin"}).getString("key_id"), nil)
	createResource := func(resourceType, name string) int64 {
		return r.recordWrite("admin", "POST /v1/admin/resources", body{"resource_type": resourceType, "name": name, "asset_url": "/a.png", "metadata_json": body{"n": 1}}).getInt("resource_id")
	}
	medal := createResource("medal", "Medal")
	r.IDs[r.app+" medal"] = fmt.Sprint(medal)
	r.recordWrite("admin", fmt.Sprint("PATCH /v1/admin/resources/", medal), body{"name": "勋章"})
	admin := client{t: r.instance.t, url: r.instance.url, credential: r.Keys[r.app+" admin"]}
	r.recordWrite("admin", "PUT "+programPath, admin.get(programPath).getData())
	table := decodeJSON(r.instance.t, admin.get(levelsPath).getData())
	for i, item := range table["levels"].([]any) {
		level := item.(body)
		level["status"], level["price_coin"] = "active", 100*(i+1)
		if rebate := findBenefit(level, "daily_coin_rebate"); rebate != nil {
			rebate["metadata_json"] = body{"coin_amount": 10 * (i + 1)}
		}
		if i == 5 || i == 8 {
			items := []body{{"resource_id": createResource("avatar_frame", fmt.Sprint("Frame ", i+1))}, {"resource_id": medal, "duration_ms": 3 * day}}
			level["resource_group_id"] = r.recordWrite("admin", "POST /v1/admin/resource-groups", body{"name": fmt.Sprint("VIP", i+1), "items": items}).getInt("resource_group_id")
		}
	}
	r.recordWrite("admin", "PUT "+levelsPath, table)
	r.recordWrite("admin", "PUT /v1/admin/model-prices", body{"models": []body{{"model_code": "large", "points_per_message": 1, "input_points_per_mtok": 1000, "output_points_per_mtok": 4000}}})
}

func (r recorder) writeCoins() {
	for _, id := range []string{"alice", "bob", "carol", "dave"} {
		r.recordWrite("service", "PUT /internal/v1/users/"+id, body{"username": "名 " + id, "avatar_url": "https://cdn.example.com/a.png", "bio": "😀"})
		r.recordWrite("service", "POST /internal/v1/users/"+id+"/coins/credits", body{"command_id": "pay-" + id, "amount": 5000, "reason": "充值", "external_ref": "pi_" + id})
	}
	r.recordWrite("service", "POST /internal/v1/users/alice/coins/debits", body{"command_id": "gift", "amount": 20, "reason": "gift", "external_ref": "g1"})
	for _, id := range []string{"partial", "empty"} {
		r.recordWrite("service", "POST /internal/v1/users/dave/coins/debits", body{"command_id": id, "amount": 9000, "reason": "chargeback", "allow_partial": true})
	}
	r.recordWrite("admin", "POST /v1/admin/users/alice/coins/adjustments", body{"command_id": "fix", "direction": -1, "amount": 5, "ticket_id": "T-1"})
	r.recordWrite("alice", "PATCH /api/v1/users/me", `{"bio":"你好","settings":{"n":12345678901234567890.5}}`)
}

// writeMemberships leaves alice's upgrade as her latest change, so that it can still be refunded.
func (r recorder) writeMemberships() {
	purchase := func(user, id string, level int) string {
		return r.recordWrite(user, "POST /api/v1/vip/purchase", body{"command_id": id, "level": level, "expected_price_coin": 100 * level}).getString("order.order_id")
	}
	purchase("alice", "first", 6)
	purchase("alice", "renewal", 6)
	r.IDs[r.app+" order"] = purchase("alice", "upgrade", 9)
	r.recordWrite("admin", "POST /v1/admin/users/bob/vip/orders/"+purchase("bob", "mistake", 9)+"/refund", body{"command_id": "refund", "ticket_id": "T-2"})
	r.recordWrite("admin", "POST /v1/admin/users/bob/vip/adjustments", body{"command_id": "set", "level": 6, "expires_at_ms": epoch + 20*day, "expected_expires_at_ms": 0, "ticket_id": "T-3"})
	for _, id := range []string{"bob", "dave"} {
		r.recordWrite("admin", "PUT /v1/admin/managers/"+id, nil)
	}
	r.recordWrite("admin", "DELETE /v1/admin/managers/dave", nil)
	r.recordWrite("bob", "POST /api/v1/manager-center/vip-grants", body{"command_id": "by-manager", "user_id": "carol", "level": 1})
	grantMedal := func(user string) string {
		request := `{"command_id":"medal","resource_id":` + r.IDs[r.app+" medal"] + `,"duration_ms":604800000}`
		return r.recordWrite("admin", "POST /v1/admin/users/"+user+"/resources", request).getString("entitlement_id")
	}
	medal := grantMedal("bob")
	r.recordWrite("bob", "POST /api/v1/users/me/resources/"+medal+"/equip", nil)
	r.recordWrite("bob", "DELETE /api/v1/users/me/resources/equipped/medal", nil)
	r.recordWrite("bob", "POST /api/v1/users/me/resources/"+medal+"/equip", nil)
	r.recordWrite("admin", "DELETE /v1/admin/users/carol/resources/"+grantMedal("carol"), nil)
	r.recordWrite("bob", "PATCH /api/v1/vip/settings", body{"room_entry_notice_enabled": false})
}

func (r recorder) writeBulkFiles() {
	r.recordWrite("admin", "POST /v1/admin/bulk/Old-System?kind=members", "user_id,username,coins,points,vip_level,vip_expires_at\nerin,张伟,70,8,2,2030-06-01T00:00:00Z\nfrank,,1,,,\n")
	r.recordWrite("admin", "POST /v1/admin/bulk/spring?kind=grants", "user_id,coins,points,vip_level,vip_days\nerin,5,6,2,7\nfrank,9,,,\n")
}

// writeRebates leaves bob's rebate unclaimed.
func (r recorder) writeRebates() {
	r.recordWrite("admin", "POST /v1/admin/jobs/daily-rebate/run", nil)
	rebateID := r.recordWrite("alice", "POST /api/v1/vip/coin-rebates/statuses", body{}).getString("items.0.rebate_id")
	r.recordWrite("alice", "POST /api/v1/vip/coin-rebates/"+rebateID+"/claim", body{"command_id": "claim"})
	r.IDs["rebate"] = r.recordWrite("bob", "POST /api/v1/vip/coin-rebates/statuses", body{}).getString("items.0.rebate_id")
	r.recordWrite("alice", "POST /api/v1/vip/online-notice", body{"command_id": "online"})
	r.recordWrite("service", "POST /internal/v1/rooms/lobby/joins", body{"command_id": "join", "user_id": "alice"})
	r.recordWrite("service", "POST /internal/v1/rooms/lobby/authorize", body{"action": "kick", "actor_id": "bob", "target_id": "alice"})
	r.recordWrite("service", "POST /internal/v1/vip/states", body{"user_ids": []string{"alice", "bob"}})
}

func (r recorder) writeCards() {
	grant := body{"command_id": "card", "user_id": "carol", "level": 8, "duration_ms": 5 * day, "reason": "trial"}
	equip := "POST /api/v1/vip/trial-cards/" + r.recordWrite("admin", "POST /v1/admin/activity/vip-trial-card-grants", grant).getString("trial_card.entitlement_id") + "/equip"
	r.recordWrite("carol", equip, nil)
	r.recordWrite("carol", "DELETE /api/v1/vip/trial-cards/equipped", nil)
	r.recordWrite("carol", equip, nil)
}

// writeChat leaves one hold open, with the others settled, released and expired.
func (r recorder) writeChat() {
	const alice = "/internal/v1/users/alice"
	session := r.recordWrite("alice", "POST /api/v1/sessions", body{"title": "旅行"}).getString("id")
	messages := "/sessions/" + session + "/messages"
	r.recordWrite("service", "POST "+alice+"/points/grants", body{"event_id": "top-up", "amount": 900, "session_id": session, "ext": body{"k": "v"}, "run_id": "run", "occurred_at_ms": epoch})
	placeHold := func(request body) string {
		return r.recordWrite("service", "POST "+alice+"/points/holds", request).getString("hold.hold_id")
	}
	settled := placeHold(body{"event_id": "estimate", "model_code": "large", "input_tokens": 8000, "max_output_tokens": 10000})
	r.recordWrite("service", "DELETE "+alice+"/points/holds/"+placeHold(body{"event_id": "released", "amount": 3}), nil)
	placeHold(body{"event_id": "expired", "amount": 4, "ttl_ms": 1000})
	r.IDs["session"], r.IDs["hold"] = session, placeHold(body{"event_id": "open", "amount": 50, "ttl_ms": day})
	hidden := r.recordWrite("alice", "POST /api/v1"+messages, body{"event_id": "typo", "content": "wher"}).getString("message.id")
	r.recordWrite("alice", "DELETE /api/v1"+messages+"/"+hidden, nil)
	r.recordWrite("alice", "POST /api/v1"+messages, body{"event_id": "question", "content": "去哪里?"})
	tool := r.recordWrite("service", "POST "+alice+messages, body{
		"event_id": "step", "role": "tool", "content": "{}", "tool_name": "search", "model_code": "large", "points": 2, "cost": "0.5", "hold_id": settled, "keep_hold": true,
	}).getString("message.id")
	r.recordWrite("service", "DELETE "+alice+messages+"/"+tool, nil)
	r.IDs["message"] = r.recordWrite("service", "POST "+alice+messages, body{
		"event_id": "answer", "role": "assistant", "content": "Lisbon.", "model_code": "large", "input_tokens": 8000, "output_tokens": 1000, "cost": "0.001250",
		"latency_ms": 700, "visibility_mask": 3, "metadata": body{"finish": "stop"}, "provider": "acme", "run_id": "run", "occurred_at_ms": epoch + day, "hold_id": settled,
	}).getString("message.id")
	r.recordWrite("service", "POST "+alice+"/points/refunds", body{"event_id": "refund", "message_id": r.IDs["message"], "amount": 3})
	r.recordWrite("admin", "POST /v1/admin/users/alice/points/adjustments", body{"event_id": "fix", "direction": -1, "amount": 1, "ticket_id": "T-4", "message_id": tool})
	r.recordWrite("alice", "PATCH /api/v1/sessions/"+session, body{"title": "Holiday"})
	r.recordWrite("service", "PATCH "+alice+"/sessions/"+session, body{"state_snapshot": body{"step": 2}})
	r.recordWrite("alice", "DELETE /api/v1/sessions/"+r.recordWrite("service", "POST "+alice+"/sessions", body{}).getString("id"), nil)
	r.recordWrite("service", "DELETE "+alice+"/sessions/"+r.recordWrite("service", "POST "+alice+"/sessions", body{}).getString("id"), nil)

	erased := r.recordWrite("service", "POST /internal/v1/users/dave/sessions", body{"title": "private"}).getString("id")
	r.recordWrite("service", "POST /internal/v1/users/dave/sessions/"+erased+"/messages", body{"event_id": "erased", "role": "assistant", "content": "private", "model_code": "large"})
	r.recordWrite("dave", "DELETE /api/v1/users/me", nil)
	r.recordWrite("service", "DELETE /internal/v1/users/frank", nil)
	r.recordWrite("service", "PUT /internal/v1/users/frank", body{"restore": true})
}

// writeSinks creates sinks whose receiver rejects every event.
func (r recorder) writeSinks() {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadRequest) }))
	r.instance.t.Cleanup(server.Close)
	createSink := func(eventType string) string {
		return sinksPath + "/" + r.recordWrite("admin", "POST "+sinksPath, body{"kind": "webhook", "url": server.URL, "event_types": []string{eventType}}).getString("sink_id")
	}
	r.IDs["sink"], r.IDs["deleted sink"] = createSink("UserRegistered"), createSink("UserDeleted")
}

func (r recorder) writeParkedEvents() {
	r.recordWrite("admin", "POST /v1/admin/jobs/deliver-events/run", nil)
	parked := r.IDs["sink"] + "/parked-events"
	seqs := r.instance.root.withApp(r.app).get(parked).requireOK().getField("items.#.seq").Array()
	r.recordWrite("admin", "POST "+parked+"/"+seqs[0].Raw+"/resend", nil)
	r.recordWrite("admin", "DELETE "+parked+"/"+seqs[1].Raw, nil)
	r.recordWrite("admin", "POST "+r.IDs["deleted sink"]+"/parked-events/resend", nil)
	r.recordWrite("admin", "DELETE "+r.IDs["deleted sink"]+"/parked-events", nil)
	r.recordWrite("admin", "DELETE "+r.IDs["deleted sink"], nil)
}

// joinPaths appends each of the space-separated suffixes to prefix.
func joinPaths(prefix, suffixes string) (paths []string) {
	for suffix := range strings.FieldsSeq(suffixes) {
		paths = append(paths, prefix+suffix)
	}
	return paths
}

func (r recorder) readState() {
	r.recordReads("root", "/v1/admin/apps", "/v1/admin/apps/"+r.app, "/healthz", "/readyz")
	r.recordReads("admin", joinPaths("/v1/admin/", `keys audit-log?limit=100 activity/vip-program activity/vip-levels resources resource-groups managers
		model-prices costs users users?q=a sinks reconciliation`)...)
	r.recordReads("viewer", "/internal/v1/events?limit=1000", "/internal/v1/model-prices")
	for _, id := range []string{"alice", "bob", "carol", "dave", "erin", "frank"} {
		path := "/internal/v1/users/" + id
		r.recordReads("service", append(joinPaths(path, `/coins /coins/entries /points /points/ledger /sessions /resources /resources?active_only=true
			/vip /vip/orders /vip/history /vip/coin-rebates /vip/benefits/anti_kick`), path)...)
	}
	for _, id := range []string{"alice", "bob", "carol"} {
		r.recordReads(id, joinPaths("/api/v1/", `users/me users/me/resources users/me/system-messages wallet/coins wallet/coins/entries points/me points/ledger
			sessions model-prices vip/me vip/orders vip/settings vip/coin-rebates/current`)...)
	}
	r.recordReads("bob", "/api/v1/vip/packages")
}

func (r recorder) readChat() {
	session := "/sessions/" + r.IDs["session"]
	r.recordReads("alice", "/api/v1"+session, "/api/v1"+session+"/messages")
	r.recordReads("service", joinPaths("/internal/v1/users/alice", session+" "+session+"/messages /points/holds/"+r.IDs["hold"])...)
	r.recordReads("admin", r.IDs["sink"]+"/parked-events")
}
