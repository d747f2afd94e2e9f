package gormstore

import (
	"context"
	"database/sql"
	"errors"
	"sync"
	"time"

	"gorm.io/gorm"
)

// PlanSettings is what each transaction on PostgreSQL sets.
const PlanSettings = planSettings

// RecordStatements stores the SQL of every statement of db's later transactions as a key of sent.
func (db *DB) RecordStatements(sent *sync.Map) error {
	db.dialect = recordingDialect{db.dialect, sent}
	recordSQL := func(executed *gorm.DB) {
		if _, inTransaction := executed.Statement.ConnPool.(*sql.Conn); inTransaction && !executed.DryRun {
			sent.Store(executed.Statement.SQL.String(), true)
		}
	}
	const name = "test:record"
	c := db.gorm.Callback()
	return errors.Join(
		c.Query().After("*").Register(name, recordSQL), c.Row().After("*").Register(name, recordSQL), c.Raw().After("*").Register(name, recordSQL),
		c.Create().After("*").Register(name, recordSQL), c.Update().After("*").Register(name, recordSQL), c.Delete().After("*").Register(name, recordSQL),
	)
}

type recordingDialect struct {
	dialect
	sent *sync.Map
}

func (d recordingDialect) begin(ctx context.Context, lockTimeout time.Duration) (session, error) {
	inner, err := d.dialect.begin(ctx, lockTimeout)
	return recordingSession{inner, d.sent}, err
}

type recordingSession struct {
	session
	sent *sync.Map
}

func (s recordingSession) sendStatements(ctx context.Context, statements []statement, commit bool) error {
	for _, queued := range statements {
		if queued.executeGORM == nil {
			s.sent.Store(queued.sql, true)
		}
	}
	return s.session.sendStatements(ctx, statements, commit)
}
