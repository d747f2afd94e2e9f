package main

import (
	"context"
	"fmt"

	"perkwallet/bootstrap"
)

type migrateCommand struct {
	bootstrap.StoreConfig
	PauseSinks bool `help:"Also pause every sink. Use it on a restored database that must not call the receivers of the original."`
}

func (c *migrateCommand) Run(ctx context.Context) error {
	db, cleanup, err := bootstrap.OpenDatabase(ctx, c.WithMigrations())
	if err != nil {
		return err
	}
	defer cleanup()
	fmt.Println("The schema is up to date.")
	if c.PauseSinks {
		if err := db.PauseAllSinks(ctx); err != nil {
			return fmt.Errorf("pausing the sinks: %w", err)
		}
		fmt.Println("All sinks are paused.")
	}
	return nil
}
