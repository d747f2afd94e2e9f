package main

import (
	"context"
	"errors"
	"fmt"

	"perkwallet"
	"perkwallet/application"
	"perkwallet/application/tenant"
	"perkwallet/bootstrap"
	"perkwallet/domain"
)

type keyCommand struct {
	bootstrap.StoreConfig
	Root bool           `xor:"owner" required:"" help:"Replace the stored root key."`
	App  domain.AppCode `xor:"owner" required:"" help:"Make a key for this app."`
	Role domain.Role    `default:"admin" enum:"viewer,service,admin" help:"The app key's role: viewer, service or admin."`
	Name string         `default:"command line" help:"The app key's name."`
}

func (c *keyCommand) Run(ctx context.Context) error {
	return printResult(ctx, c.StoreConfig, func(s application.Services) (string, error) {
		if c.Root {
			if (bootstrap.Config{}).GetRootKey() != "" {
				return "", errors.New("PERKWALLET_ROOT_KEY is set, and a stored root key would not work beside it: change the variable instead")
			}
			return s.Keys.IssueRootKey(ctx, true)
		}
		if _, err := s.Apps.GetApp(ctx, c.App); err != nil {
			return "", err
		}
		caller := domain.RequestContext{App: c.App, Role: domain.RoleRoot, OperatorID: "command-line"}
		key, err := s.Keys.IssueKey(ctx, caller, tenant.KeyRequest{Name: c.Name, Role: c.Role})
		return key.Text, err
	})
}

// printResult prints the one line that use returns, so that a shell can capture it.
func printResult(ctx context.Context, store bootstrap.StoreConfig, use func(application.Services) (string, error)) error {
	services, cleanup, err := perkwallet.NewServices(ctx, bootstrap.Config{StoreConfig: store})
	if err != nil {
		return err
	}
	defer cleanup()
	line, err := use(services)
	if err == nil {
		fmt.Println(line)
	}
	return err
}
