package e2e

import (
	"flag"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/tidwall/gjson"

	"perkwallet/e2e/testenv"
)

var recordFormat = flag.String("record-format", "", "make TestUpgrade record the build under test as testdata/NAME")

// changedFieldPatterns matches "METHOD path field" for each recorded value that CHANGELOG.md says is now different.
var changedFieldPatterns = []*regexp.Regexp{
	regexp.MustCompile(`^\w+ /api/v1/\S+ (\S+\.)?(total_)?cost$`),
	regexp.MustCompile(`^POST \S+/points/holds (account\.\w+|hold\.status|hold\.amount)$`),
	regexp.MustCompile(`^GET /v1/admin/sinks items\.\d+\.status$`),
}

// TestUpgrade opens the database of each released storage format with the current build.
func TestUpgrade(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		const directory = "testdata/format1"
		if *recordFormat != "" {
			recordFixture(t, filepath.Join("testdata", *recordFormat), store)
			return
		}
		recorded := loadFixture(t, directory, store)
		s := startInstance(t, store)
		s.setClock(recorded.NowMs)
		for _, request := range recorded.Reads {
			assertSameValues(t, request, recorded.sendRequest(s, request).requireOK())
		}
		for _, request := range recorded.Replays {
			response := recorded.sendRequest(s, request).requireOK()
			assert.True(t, response.isReplayed() || response.getInt("replayed") > 0, "%s %s was not replayed", request.Path, request.Body)
			assertSameValues(t, request, response)
		}
		continueRecording(s, recorded)
	})
}

// continueRecording settles the hold, claims the rebate and refunds the orders that the recording left open.
func continueRecording(s *instance, recorded *recording) {
	getApp := func(code string) tenant {
		app := tenant{t: s.t, code: code, instance: s, admin: s.root, backend: s.root}
		app.admin.credential, app.backend.credential = recorded.Keys[code+" admin"], recorded.Keys[code+" service"]
		return app
	}
	tiered, legacy := getApp("fami"), getApp("lalu")
	alice, eventCount := tiered.newUser("alice"), len(tiered.listEvents(""))

	tiered.backend.post(alice.path+"/sessions/"+recorded.IDs["session"]+"/messages", body{
		"event_id": "after", "role": "assistant", "content": "Porto.", "model_code": "large", "output_tokens": 1000, "hold_id": recorded.IDs["hold"],
	}).requireFields("charge.points", 5, "account.balance", 982, "account.frozen_balance", 0, "message.seq", 5)
	tiered.backend.get(fmt.Sprint("/internal/v1/events?after=", eventCount)).requireFields("items.#.seq", []int{eventCount + 1})
	tiered.backend.post(alice.path+"/points/refunds", body{"event_id": "rest", "message_id": recorded.IDs["message"]}).requireFields("entry.amount", 10)
	tiered.newUser("bob").claimRebate(recorded.IDs["rebate"]).requireFields("coin_balance", 5060)

	for app, balance := range map[*tenant]int{&tiered: 3865, &legacy: 3775} {
		app.admin.post("/v1/admin/users/alice/vip/orders/"+recorded.IDs[app.code+" order"]+"/refund", body{"command_id": "after", "ticket_id": "T"}).
			requireFields("coin_balance", balance, "state.paid_vip.level", 6, "state.paid_vip.expires_at_ms", epoch+hour+60*day)
		app.backend.get(alice.path+"/resources?active_only=true&resource_type=avatar_frame").requireFields("items.#.name", []string{"Frame 6"})
		app.admin.get(reconciliationPath).requireFields("problems", []any{}, "ok", true)
	}
}

// assertSameValues allows a response to have fields that the recorded one lacks.
func assertSameValues(t *testing.T, request recordedRequest, response apiResponse) {
	t.Helper()
	route := request.Method + " " + request.Path + " "
	if strings.HasPrefix(request.Path, "/api/v1/") {
		assert.NotRegexp(t, `"(total_)?cost":`, response.text, route)
	}
	for field, expected := range flattenJSON("", gjson.ParseBytes(request.Response)) {
		isChanged := func(pattern *regexp.Regexp) bool { return pattern.MatchString(route + field) }
		if actual := response.getField(field); actual.Raw != expected && !slices.ContainsFunc(changedFieldPatterns, isChanged) {
			assert.Equal(t, expected, actual.Raw, "%s%s as %s of %s", route, field, request.Caller, request.App)
		}
	}
}

// flattenJSON returns each scalar, and each array's length, by its gjson path.
func flattenJSON(path string, value gjson.Result) map[string]string {
	fields := map[string]string{}
	if !value.IsObject() && !value.IsArray() {
		return map[string]string{strings.TrimSuffix(path, "."): value.Raw}
	}
	if value.IsArray() {
		fields[path+"#"] = fmt.Sprint(len(value.Array()))
	}
	for key, child := range value.ForEach {
		for field, text := range flattenJSON(path+gjson.Escape(key.String())+".", child) {
			fields[field] = text
		}
	}
	return fields
}
