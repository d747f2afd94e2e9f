package bootstrap

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"perkwallet/adapters/clock"
	"perkwallet/application"
	"perkwallet/application/catalog"
	"perkwallet/application/tenant"
	"perkwallet/domain"
	"perkwallet/domain/app"
	"perkwallet/domain/backpack"
	"perkwallet/domain/vip"
)

// historyDays is less than the event retention, so that no demo event is pruned.
const historyDays = 27

// historyUsernames are the users with simulated history. alice, bob and carol have none, so the examples start
// from a clean state.
var historyUsernames = strings.Fields(`Mei 小雨 Omar Priya Diego Yuki 阿杰 Fatima Lukas Zara Kenji Nadia Tariq Sofia 晨曦 Ivan
	Amara Noah Leila Mateo Hana Emre 子涵 Ingrid Kofi Rosa Arjun Elif Tomas Wei Salma Felix`)

// seedHistory simulates four weeks of activity in the demo app lalu, if that app is new. The other two stay empty
// for the docs' examples. It runs the real use cases on a stopped clock, before the server accepts requests.
func seedHistory(ctx context.Context, s application.Services, businessClock *clock.Clock) error {
	demo := demoApps[0]
	if _, err := s.Apps.GetApp(ctx, demo.code); !errors.Is(err, app.ErrNotFound) {
		return err
	}
	today := businessClock.Now().Day()
	defer businessClock.Resume()
	businessClock.StopAt((today - historyDays).Start())
	caller := domain.RequestContext{App: demo.code, Role: domain.RoleSystem, OperatorID: "demo"}
	if err := seedCatalog(ctx, s, caller, demo.settings); err != nil {
		return err
	}
	members := make([]*demoMember, len(historyUsernames))
	for i, name := range historyUsernames {
		members[i] = &demoMember{
			services: s, caller: caller.ForUser(domain.UserID(fmt.Sprint("u", 1001+i))), name: name, index: i,
			random: rand.New(rand.NewPCG(7, uint64(i))), //nolint:gosec // The demo data must be deterministic.
		}
	}
	for day := range historyDays {
		businessClock.StopAt((today - historyDays + domain.Day(day)).Start() + domain.Millis(8*domain.Hour) + domain.Millis(day*197%720)*domain.Millis(domain.Minute))
		if err := simulateDay(ctx, s, demo.code, members[:min(len(members), 6+day)], day); err != nil {
			return err
		}
	}
	businessClock.Resume()
	return s.Stats.NewJob().Run(ctx, demo.code)
}

// seedCatalog creates the app, with benefits and decorations from level 2 up.
func seedCatalog(ctx context.Context, s application.Services, caller domain.RequestContext, settings tenant.AppSettings) error {
	settings.Auth = &tenant.AuthSettings{Hs256Secret: new(tenant.NewSecret())}
	if _, err := s.Apps.PutApp(ctx, caller, settings); err != nil {
		return err
	}
	if err := errors.Join(seedLevelPrices(ctx, s, caller), seedModelPrices(ctx, s, caller)); err != nil {
		return err
	}
	table, err := s.Catalog.GetLevels(ctx, caller)
	if err != nil {
		return err
	}
	levels := slices.Clone(table.Levels[1:])
	benefits := []vip.BenefitCode{"vip_medal", "avatar_frame", "chat_bubble", "entry_effect", "vehicle", "colored_nickname", vip.RoomEntryNotice, vip.AntiMute, vip.AntiKick}
	for n, tierName := range []string{"Silver", "Gold", "Royal"} {
		group, err := addResourceGroup(ctx, s, caller, tierName)
		if err != nil {
			return err
		}
		for i := 3 * n; i < 3*n+3; i++ {
			rebate := vip.Benefit{BenefitCode: vip.DailyCoinRebate, MetadataJSON: domain.Object(fmt.Sprintf(`{"coin_amount":%d}`, levels[i].PriceCoin/50))}
			levels[i].ResourceGroupID, levels[i].Benefits = group.ResourceGroupID, []vip.Benefit{rebate}
			for _, code := range benefits[:i+1] {
				levels[i].Benefits = append(levels[i].Benefits, vip.NewBenefit(code))
			}
		}
	}
	_, err = s.Catalog.PutLevels(ctx, caller, catalog.LevelsChange{Levels: levels})
	return err
}

// addResourceGroup makes a group of a frame that follows the membership, and a week of a vehicle.
func addResourceGroup(ctx context.Context, s application.Services, caller domain.RequestContext, tierName string) (backpack.Group, error) {
	group := backpack.Group{Name: tierName + " set"}
	for weeks, appearance := range []backpack.Appearance{{ResourceType: "avatar_frame", Name: tierName + " frame"}, {ResourceType: "vehicle", Name: tierName + " carriage"}} {
		appearance.AssetURL = "https://cdn.example.com/" + strings.ReplaceAll(strings.ToLower(appearance.Name), " ", "-") + ".png"
		resource, err := s.Catalog.AddResource(ctx, caller, backpack.Resource{Appearance: appearance})
		if err != nil {
			return group, err
		}
		group.Items = append(group.Items, backpack.Item{ResourceID: resource.ResourceID, DurationMs: domain.Duration(7*weeks) * domain.OneDay})
	}
	return s.Catalog.AddGroup(ctx, caller, group)
}

// simulateDay runs the members' actions concurrently, so that they share transactions.
func simulateDay(ctx context.Context, s application.Services, code domain.AppCode, members []*demoMember, day int) error {
	if err := s.Rebates.NewJob().Run(ctx, code); err != nil {
		return err
	}
	var group errgroup.Group
	for _, member := range members {
		group.Go(func() error { return member.simulateActions(ctx, day) })
	}
	return group.Wait()
}
