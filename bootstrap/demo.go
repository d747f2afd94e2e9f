package bootstrap

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"perkwallet/application"
	"perkwallet/application/catalog"
	"perkwallet/application/tenant"
	"perkwallet/application/wallet"
	"perkwallet/domain"
	"perkwallet/domain/app"
	"perkwallet/domain/chat"
	"perkwallet/domain/profile"
	"perkwallet/domain/vip"
)

const (
	demoSuffix        = " (demo)"
	demoCoins         = 100_000
	demoTokenLifetime = 7 * 24 * time.Hour
)

var (
	demoApps = []struct {
		code     domain.AppCode
		settings tenant.AppSettings
	}{
		{"lalu", tenant.AppSettings{Name: "Lalu" + demoSuffix, Preset: string(vip.LegacyTimed)}},
		{"fami", tenant.AppSettings{Name: "Fami" + demoSuffix, Preset: string(vip.TieredPrivilegeV1)}},
		{"eryao", tenant.AppSettings{Name: "Eryao" + demoSuffix, Preset: string(vip.LegacyTimed), WelcomePoints: new(domain.Amount(1000))}},
	}
	demoUsers = []domain.UserID{"alice", "bob", "carol"}
)

// seedDemo creates any missing demo data, and returns usage instructions with new credentials.
func seedDemo(ctx context.Context, s application.Services, url string) (string, error) {
	var instructions strings.Builder
	fmt.Fprintf(&instructions, "\nDemo users alice, bob and carol each began with %d coins. Paste these to use the README's examples:\n", demoCoins)
	fmt.Fprintf(&instructions, "  export URL=%s\n", url)
	tokens := map[domain.AppCode]string{}
	for _, demo := range demoApps {
		caller := domain.RequestContext{App: demo.code, Role: domain.RoleSystem, OperatorID: "demo"}
		if err := seedApp(ctx, s, caller, demo.settings); err != nil {
			return "", err
		}
		key, err := s.Keys.IssueKey(ctx, caller, tenant.KeyRequest{Name: "demo", Role: domain.RoleAdmin})
		if err == nil {
			tokens[demo.code], err = s.Apps.IssueToken(ctx, demo.code, demoUsers[0], demoTokenLifetime)
		}
		if err != nil {
			return "", err
		}
		fmt.Fprintf(&instructions, "  export %s_KEY=%s %[1]s_ALICE=%[3]s\n", strings.ToUpper(string(demo.code)), key.Text, tokens[demo.code])
	}
	fmt.Fprintf(&instructions, "\nTo see four weeks of history, open %s/console and sign in with LALU_KEY.\n", url)
	fmt.Fprintf(&instructions, "\nBuy VIP1 as alice:\n  curl -s %s/api/v1/vip/purchase -H 'X-App-Code: fami' -H 'Authorization: Bearer %s'"+
		` -H 'Content-Type: application/json' -d '{"command_id":"first-purchase","level":1}'`+"\n", url, tokens["fami"])
	return instructions.String(), nil
}

func seedApp(ctx context.Context, s application.Services, caller domain.RequestContext, settings tenant.AppSettings) error {
	existing, err := s.Apps.GetApp(ctx, caller.App)
	if errors.Is(err, app.ErrNotFound) {
		settings.Auth = &tenant.AuthSettings{Hs256Secret: new(tenant.NewSecret())}
		existing, err = s.Apps.PutApp(ctx, caller, settings)
	}
	if err != nil {
		return err
	}
	// The demo gives coins away and prints an admin key, so it must never adopt a real app.
	if !strings.HasSuffix(existing.Name, demoSuffix) {
		return fmt.Errorf("the database has an app %s that is not the demo's: give the demo a database of its own", caller.App)
	}
	if err := seedLevelPrices(ctx, s, caller); err != nil {
		return err
	}
	if settings.WelcomePoints != nil {
		if err := seedModelPrices(ctx, s, caller); err != nil {
			return err
		}
	}
	for _, user := range demoUsers {
		if err := seedUser(ctx, s, caller.ForUser(user)); err != nil && !errors.Is(err, domain.ErrUserDeleted) {
			return err
		}
	}
	return nil
}

// seedLevelPrices puts level n on sale at 100n² coins, unless someone has configured the levels already.
func seedLevelPrices(ctx context.Context, s application.Services, caller domain.RequestContext) error {
	table, err := s.Catalog.GetLevels(ctx, caller)
	if err != nil || table.ConfigVersion > 1 {
		return err
	}
	var levels []vip.Level
	for _, level := range table.Levels {
		level.Status, level.PriceCoin = vip.Active, domain.Amount(100*level.Level*level.Level)
		level.Benefits = slices.Clone(level.Benefits)
		for i, benefit := range level.Benefits {
			if benefit.BenefitCode == vip.DailyCoinRebate {
				level.Benefits[i].MetadataJSON = domain.Object(fmt.Sprintf(`{"coin_amount":%d}`, 10*level.Level))
			}
		}
		levels = append(levels, level)
	}
	_, err = s.Catalog.PutLevels(ctx, caller, catalog.LevelsChange{Levels: levels})
	return err
}

// seedModelPrices gives an app with points something to spend them on, unless it has prices already.
func seedModelPrices(ctx context.Context, s application.Services, caller domain.RequestContext) error {
	table, err := s.Prices.GetPrices(ctx, caller)
	if err != nil || len(table.Models) > 0 {
		return err
	}
	_, err = s.Prices.PutPrices(ctx, caller, chat.PriceTable{Models: []chat.ModelPrice{
		{ModelCode: "demo-small", PointsPerMessage: 1, InputPointsPerMtok: 1000, OutputPointsPerMtok: 2000},
		{ModelCode: "demo-large", PointsPerMessage: 5, InputPointsPerMtok: 10_000, OutputPointsPerMtok: 40_000},
	}})
	return err
}

func seedUser(ctx context.Context, s application.Services, caller domain.RequestContext) error {
	if _, err := s.Users.RegisterUser(ctx, caller, profile.Edit{Username: new(string(caller.User))}); err != nil {
		return err
	}
	_, err := s.Coins.Credit(ctx, caller, wallet.CoinCredit{CommandID: domain.CommandID("demo-" + caller.User), Amount: demoCoins, Reason: "demo top-up"})
	return err
}
