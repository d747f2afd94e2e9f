package main

import (
	"context"
	"errors"
	"fmt"

	"perkwallet"
	"perkwallet/bootstrap"
	"perkwallet/domain"
	"perkwallet/domain/app"
)

type reconcileCommand struct {
	bootstrap.StoreConfig
	App domain.AppCode `help:"Check this app alone."`
}

var errReconciliationFailed = errors.New("reconciliation found problems")

func (c *reconcileCommand) Run(ctx context.Context) error {
	services, cleanup, err := perkwallet.NewServices(ctx, bootstrap.Config{StoreConfig: c.StoreConfig})
	if err != nil {
		return err
	}
	defer cleanup()
	apps, err := services.Apps.ListAllApps(ctx)
	if c.App != "" {
		apps = make([]app.App, 1)
		apps[0], err = services.Apps.GetApp(ctx, c.App)
	}
	if err != nil {
		return err
	}
	var result error
	for _, tenant := range apps {
		report, err := services.Reconciler.ReconcileWithProgress(ctx, domain.NewSystemContext(tenant.Code), newProgressCallback("Checking "+string(tenant.Code)))
		if err != nil {
			return err
		}
		for _, problem := range report.Problems {
			fmt.Printf("%s: %s of user %q %s: %s\n", tenant.Code, problem.Check, problem.UserID, problem.RowKey, problem.Detail)
		}
		fmt.Printf("%s: %d accounts checked, %d problems\n", tenant.Code, report.AccountsChecked, report.ProblemCount)
		if !report.OK {
			result = errReconciliationFailed
		}
	}
	return result
}
