package main

import (
	"context"
	"os"

	"perkwallet"
	"perkwallet/adapters/httpapi"
	"perkwallet/bootstrap"
)

type serveCommand struct {
	bootstrap.Config
}

func (c *serveCommand) Run(ctx context.Context) error {
	c.StoreConfig = c.WithMigrations()
	server, cleanup, err := perkwallet.NewServer(ctx, c.Config, httpapi.Version(getVersion()))
	if err != nil {
		return err
	}
	defer cleanup()
	return server.Run(ctx, os.Stdout)
}
