package main

import (
	"cmp"
	"context"
	"fmt"

	"perkwallet/adapters/gormstore"
	"perkwallet/bootstrap"
)

// copyPoolSize is enough for one transaction, the checks of the schema and the heartbeat.
const copyPoolSize = 3

type copyCommand struct {
	From string `required:"" env:"PERKWALLET_COPY_FROM" help:"The database to read. It is not changed."`
	To   string `required:"" env:"PERKWALLET_COPY_TO" help:"The empty database to fill."`

	FromSchema string `env:"PERKWALLET_DATABASE_SCHEMA" help:"The PostgreSQL schema to read."`
	ToSchema   string `env:"PERKWALLET_DATABASE_SCHEMA" help:"The PostgreSQL schema to fill."`
}

func (c *copyCommand) Run(ctx context.Context) error {
	source := bootstrap.StoreConfig{DatabaseURL: c.From, DatabaseSchema: c.FromSchema, DatabasePoolSize: copyPoolSize}
	target := bootstrap.StoreConfig{DatabaseURL: c.To, DatabaseSchema: c.ToSchema, DatabasePoolSize: copyPoolSize}
	if err := cmp.Or(source.Validate(), target.Validate()); err != nil {
		return err
	}
	from, closeFrom, err := source.AsCopySource().Open(ctx)
	if err != nil {
		return fmt.Errorf("--from: %w", err)
	}
	defer closeFrom()
	to, closeTo, err := target.WithMigrations().Open(ctx)
	if err != nil {
		return fmt.Errorf("--to: %w", err)
	}
	defer closeTo()
	if err := gormstore.Copy(ctx, from, to, newProgressCallback("Copying")); err != nil {
		return err
	}
	fmt.Println("Any sinks in the copy are paused, with their cursors. Resume each with POST /v1/admin/sinks/{sink_id}/resume.")
	fmt.Println("Copied. Reconciling the copy:")
	return (&reconcileCommand{StoreConfig: target}).Run(ctx)
}
