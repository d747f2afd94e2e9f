package bootstrap

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/sirupsen/logrus"

	"perkwallet/adapters/gormstore"
)

// WithMigrations returns settings with which Open creates and migrates the database. Only serve, migrate and a copy's
// target use it: any other command must fail on a wrong URL, and a newer binary must not change the schema under
// running instances.
func (c StoreConfig) WithMigrations() StoreConfig {
	c.migrates = true
	return c
}

// AsCopySource returns settings with which a snapshot may wait for the target of a copy without a timeout.
func (c StoreConfig) AsCopySource() StoreConfig {
	c.isCopySource = true
	return c
}

var schemaNamePattern = regexp.MustCompile(`^[a-z_][a-z0-9_]{0,62}$`)

func validateSchemaName(name string) error {
	if name != "" && (!schemaNamePattern.MatchString(name) || strings.HasPrefix(name, "pg_")) {
		return fmt.Errorf("PERKWALLET_DATABASE_SCHEMA: must be up to 63 of a-z, 0-9 and _, not starting with a digit or pg_, and is %q", name)
	}
	return nil
}

// logDatabaseWarning has a logger of its own, because every command opens the database and only serve has a log.
func logDatabaseWarning(message string) {
	log := logrus.New()
	log.SetFormatter(&logrus.JSONFormatter{})
	log.Warn(message)
}

// Open connects, and rejects a schema that is not this binary's.
func (c StoreConfig) Open(ctx context.Context) (db *gormstore.DB, cleanup func(), err error) {
	db, err = gormstore.Open(ctx, gormstore.Options{
		URL: c.DatabaseURL, PoolSize: c.DatabasePoolSize, Schema: c.DatabaseSchema,
		MustExist: !c.migrates, UnboundedSnapshots: c.isCopySource, Warn: logDatabaseWarning,
	})
	if err != nil {
		return nil, nil, err
	}
	prepare := db.CheckSchema
	if c.migrates {
		prepare = db.Migrate
	}
	if err := prepare(ctx); err != nil {
		return nil, nil, errors.Join(err, db.Close())
	}
	return db, func() { _ = db.Close() }, nil
}

// OpenDatabase is Open, with the setting named in its error.
func OpenDatabase(ctx context.Context, config StoreConfig) (*gormstore.DB, func(), error) {
	db, cleanup, err := config.Open(ctx)
	if err != nil {
		err = fmt.Errorf("PERKWALLET_DATABASE_URL: %w", err)
	}
	return db, cleanup, err
}
