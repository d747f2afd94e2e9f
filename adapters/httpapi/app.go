package httpapi

import (
	"context"
	"uuid"

	"perkwallet/application/scheduler"
	"perkwallet/domain"
	"perkwallet/domain/app"
)

func (a *API) registerAppRoutes() {
	const tag = "Set-up"
	s := a.services
	a.registerWithBody(route{pattern: "PUT /v1/admin/apps/{app_code}", operationID: "putApp", tag: tag, summary: "Create an app, or change the settings that are given",
		example:    `{"name":"Fami","preset":"tiered_privilege_v1","auth":{"jwks_url":"https://auth.example.com/.well-known/jwks.json","audience":"fami"}}`,
		isRootOnly: true,
		errors:     listErrors(domain.ErrLimitExceeded)}, s.Apps.PutApp)
	a.registerWithoutInput(route{pattern: "GET /v1/admin/apps/{app_code}", operationID: "getApp", tag: tag, summary: "Read an app's settings", isRootOnly: true,
		errors: listErrors(app.ErrNotFound)}, func(ctx context.Context, caller domain.RequestContext) (app.App, error) {
		return s.Apps.GetApp(ctx, caller.App)
	})
	a.registerList(route{pattern: "GET /v1/admin/apps", operationID: "listApps", tag: tag, summary: "List apps", isRootOnly: true}, s.Apps.ListApps)

	a.registerWithBody(route{pattern: "POST /v1/admin/keys", operationID: "createKey", tag: tag, summary: "Make a key",
		example: `{"name":"Payments backend","role":"service"}`}, s.Keys.IssueKey)
	a.registerList(route{pattern: "GET /v1/admin/keys", operationID: "listKeys", tag: tag, summary: "List the keys that work"}, s.Keys.ListKeys)
	a.registerRoute(route{pattern: "DELETE /v1/admin/keys/{key_id}", operationID: "revokeKey", tag: tag, summary: "Revoke a key", errors: listErrors(app.ErrKeyNotFound)},
		func(ctx context.Context, caller domain.RequestContext, input keyPath) (app.Key, error) {
			return s.Keys.RevokeKey(ctx, caller, input.ID)
		})

	a.registerList(route{pattern: "GET /v1/admin/audit-log", operationID: "listAuditLog", tag: tag, summary: "List what operators and managers did"}, s.Audit.ListRecords)
	a.registerRoute(route{pattern: "POST /v1/admin/jobs/{name}/run", operationID: "runJob", tag: tag, summary: "Run a job until nothing more is due",
		errors: listErrors(scheduler.ErrJobNotFound)},
		func(ctx context.Context, caller domain.RequestContext, input jobPath) (scheduler.JobRun, error) {
			return s.Scheduler.RunJob(ctx, caller, input.Name)
		})
	if s.TestClock.IsEnabled() {
		a.registerWithBody(route{pattern: "PUT /v1/admin/test-clock", operationID: "stopClock", tag: tag, summary: "Stop this instance's business clock",
			example:    `{"now_ms":1893456000000}`,
			isRootOnly: true},
			s.TestClock.StopClock)
	}
}

type keyPath struct {
	ID uuid.UUID `path:"key_id"`
}

type jobPath struct {
	Name string `path:"name" example:"daily-rebate"`
}
