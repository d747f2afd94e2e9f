package gormstore

import (
	"gorm.io/gorm/clause"

	"perkwallet/domain/app"
	"perkwallet/ports"
	"perkwallet/ports/paging"
)

var (
	apps     = newTable(newAppModel, appModel.toDomain)
	appOrder = newDescendingOrder(func(a app.App) paging.Position {
		return paging.Position{Number: int64(a.CreatedAtMs), Text: string(a.Code)}
	}, "created_at_ms", "app_code")
)

// Apps implements ports.AppStore.
type Apps struct{}

func (Apps) LoadApp(b ports.Batch, into *app.App) {
	apps.find(b, apps.newQuery(b), func(found app.App) { *into = found })
}

// LockAllApps needs no statement on SQLite, where a writing transaction locks the whole database.
func (Apps) LockAllApps(b ports.Batch) {
	t := unwrapTx(b)
	if _, isPostgres := t.db.dialect.(*postgresDialect); isPostgres {
		t.queueStatement(statement{sql: "SELECT pg_advisory_xact_lock($1)", args: []any{hashLockName("all apps")}})
	}
}

func (Apps) LoadApps(b ports.Batch, into *[]app.App) {
	apps.findAll(b, apps.newUnscopedQuery(b).Order("app_code"), into)
}

func (Apps) ListApps(b ports.Batch, page paging.PageRequest, into *paging.Page[app.App]) {
	apps.loadPage(b, apps.newUnscopedQuery(b), appOrder, page, into)
}

func (Apps) SaveApp(b ports.Batch, saved app.App) {
	apps.save(b, saved)
	counter := []map[string]any{{"app_code": string(b.App())}}
	unwrapTx(b).queueCreate(eventCounters.tableSchema, counter, clause.OnConflict{DoNothing: true})
}
