package main

import (
	"errors"
	"fmt"

	"github.com/tidwall/gjson"
)

const (
	programPath = "/v1/admin/activity/vip-program"
	levelsPath  = "/v1/admin/activity/vip-levels"
	// configWriteCount is the sample count of each configuration write. The app's lock serializes
	// them, so their latency is measured instead of their throughput.
	configWriteCount = 20
)

var adminCases = []benchCase{
	newWriteCase("register", measureThroughput(newRequestStep("PUT /internal/v1/users/{id}", "{}"))),
	newReadCase("health", measureThroughput(newRequestStep("GET /healthz", ""))),
	newReadCase("readiness", measureThroughput(newRequestStep("GET /readyz", ""))),
	newReadCase("program", measureThroughput(newRequestStep("GET "+programPath, ""))),
	newReadCase("levels", measureThroughput(newRequestStep("GET "+levelsPath, ""))),
	newReadCase("resources", measureThroughput(newRequestStep("GET /v1/admin/resources", ""))),
	newReadCase("managers", measureThroughput(newRequestStep("GET /v1/admin/managers", ""))),
	newReadCase("audit log", measureThroughput(newRequestStep("GET /v1/admin/audit-log", ""))),
	newReadCase("keys", measureThroughput(newRequestStep("GET /v1/admin/keys", ""))),
	newReadCase("apps", measureThroughput(newRequestStep("GET /v1/admin/apps", ""))),
	newReadCase("app", measureThroughput(newRequestStep("GET /v1/admin/apps/"+appCode, ""))),
	newWriteCase("make and revoke a key", measureThroughput(func(c *conn, _ int) error {
		return errors.Join(c.sendRequest("POST", "/v1/admin/keys", c.admin, `{"name":"k","role":"viewer"}`), c.sendRequest("DELETE", "/v1/admin/keys/"+c.getField("key_id"), c.admin, ""))
	})),
	{name: "read and put the app", measure: measureLatency(configWriteCount, newGetAndPutStep("/v1/admin/apps/"+appCode))},
	{name: "read and put the program", measure: measureLatency(configWriteCount, newGetAndPutStep(programPath))},
	{name: "read and put the levels", measure: measureLatency(configWriteCount, newGetAndPutStep(levelsPath))},
	{name: "add, edit and group a resource", measure: measureLatency(configWriteCount, addResource)},
	newReadCase("resource groups", measureThroughput(newRequestStep("GET /v1/admin/resource-groups", ""))),
	{name: "dismiss a manager", measure: measureLatency(configWriteCount, newRoundRobinStep("DELETE /v1/admin/managers/{user}", ""))},
	{name: "appoint a manager", measure: measureLatency(configWriteCount, newRoundRobinStep("PUT /v1/admin/managers/{user}", ""))},
}

// sizeCases are the reads whose cost could grow with the database.
var sizeCases = []benchCase{
	{name: "debit, any of all the members", reference: tpcb, measure: measureThroughput(newRandomMemberStep(debitRoute, debitBody))},
	{name: "benefit check, any of all the members", reference: selectOnly, measure: measureThroughput(newRandomMemberStep("GET /internal/v1/users/{user}/vip/benefits/anti_kick", ""))},
	newReadCase("my coin entries", measureThroughput(newRequestStep("GET /api/v1/wallet/coins/entries", ""))),
	{name: "vip states, 200 users", measure: measureLatency(200, getBatchStates)},
	{name: "user search", measure: measureLatency(200, newRequestStep("GET /v1/admin/users?q=user_12", ""))},
	overviewCase,
	reconcileCase,
	newReadCase("page of 100,000 messages", measurePagination(backendSessionPath+"/messages", 100_000, messageSeedSQL)),
	newReadCase("page of 1,000,000 point entries", measurePagination(chatPointsPath+"/ledger", 1_000_000, pointEntrySeedSQL)),
	{name: "cost report, 1,000,000 messages", measure: measureCostReport},
	{name: "delete a user with 100,000 messages", measure: measureErasure(100_000)},
}

func newGetAndPutStep(path string) step {
	return func(c *conn, _ int) error {
		return errors.Join(c.sendForUser(c.pickUser(), "GET "+path, ""), c.sendForUser(c.pickUser(), "PUT "+path, gjson.GetBytes(c.response, "data").Raw))
	}
}

func addResource(c *conn, _ int) error {
	err := c.sendRequest("POST", "/v1/admin/resources", c.admin, `{"resource_type":"avatar_frame","name":"Frame"}`)
	id := c.getField("resource_id")
	return errors.Join(err,
		c.sendRequest("PATCH", "/v1/admin/resources/"+id, c.admin, `{"name":"Gold frame"}`),
		c.sendRequest("POST", "/v1/admin/resource-groups", c.admin, fmt.Sprintf(`{"name":"Frames","items":[{"resource_id":%s}]}`, id)))
}
