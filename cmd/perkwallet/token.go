package main

import (
	"context"
	"errors"
	"time"

	"perkwallet/application"
	"perkwallet/bootstrap"
	"perkwallet/domain"
)

type tokenCommand struct {
	bootstrap.StoreConfig
	App  domain.AppCode `required:"" help:"The app."`
	User domain.UserID  `required:"" help:"The user."`
	TTL  time.Duration  `default:"1h" help:"How long the token lasts."`
}

func (c *tokenCommand) Run(ctx context.Context) error {
	if c.TTL <= 0 {
		return errors.New("--ttl must be positive")
	}
	return printResult(ctx, c.StoreConfig, func(s application.Services) (string, error) {
		return s.Apps.IssueToken(ctx, c.App, c.User, c.TTL)
	})
}
