package catalog_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/golang/mock/gomock"
	"github.com/stretchr/testify/require"

	"perkwallet/application/applicationtest"
	"perkwallet/application/catalog"
	"perkwallet/domain"
	"perkwallet/domain/backpack"
	"perkwallet/domain/vip"
)

var (
	admin             = applicationtest.Admin
	errConnectionLost = errors.New("connection lost")
)

func TestPutLevelsRejectsInvalidLevels(t *testing.T) {
	const frameID = 1
	for name, test := range map[string]struct {
		edit            func(*catalog.LevelsChange)
		expectedErr     error
		expectedMessage string
	}{
		"stale config_version": {func(c *catalog.LevelsChange) { c.ConfigVersion = new(int64(0)) }, vip.ErrVersionConflict, "config_version"},
		"above level_count":    {func(c *catalog.LevelsChange) { c.Levels[0].Level = 4 }, domain.ErrInvalid, "levels[0].level"},
		"duplicate level":      {func(c *catalog.LevelsChange) { c.Levels[1].Level = 1 }, domain.ErrInvalid, "levels[1].level"},
		"active without price": {func(c *catalog.LevelsChange) { c.Levels[2].PriceCoin = 0 }, domain.ErrInvalid, "levels[2].price_coin"},
		"unknown group":        {func(c *catalog.LevelsChange) { c.Levels[0].ResourceGroupID = 9 }, backpack.ErrGroupNotFound, "resource_group_id"},
		"decoration as card":   {func(c *catalog.LevelsChange) { c.Levels[0].TrialCardResourceID = frameID }, domain.ErrInvalid, "trial_card_resource_id"},
		"unknown benefit resource": {
			func(c *catalog.LevelsChange) {
				c.Levels[0].Benefits = []vip.Benefit{{BenefitCode: "medal", ResourceID: 9}}
			}, backpack.ErrResourceNotFound, "resource_id",
		},
		"rebate without amount": {
			func(c *catalog.LevelsChange) {
				c.Levels[0].Benefits = []vip.Benefit{{BenefitCode: vip.DailyCoinRebate}}
			}, domain.ErrInvalid, "coin_amount",
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := applicationtest.New(t)
			require.EqualValues(t, frameID, f.AddResource("avatar_frame"))
			change := catalog.LevelsChange{Levels: applicationtest.NewVipConfig().Levels}
			test.edit(&change)

			_, err := f.Catalog.PutLevels(t.Context(), admin, change)

			require.ErrorIs(t, err, test.expectedErr)
			require.ErrorContains(t, err, test.expectedMessage)
			require.Equal(t, err, f.Catalog.ValidateLevels(t.Context(), admin, change))
			require.Equal(t, applicationtest.NewVipConfig(), f.Tables.VipConfigs.Get(nil))
			require.Empty(t, f.ListEvents[vip.ConfigChanged]())
		})
	}
}

func TestPutLevelsSavesAVersionAndInvalidatesTheCache(t *testing.T) {
	f := applicationtest.New(t)
	before, err := f.Catalog.GetLevels(t.Context(), admin)
	require.NoError(t, err)
	level := before.Levels[1]
	level.Name = "Gold"
	change := catalog.LevelsChange{ConfigVersion: &before.ConfigVersion, Levels: []vip.Level{level}}
	require.NoError(t, f.Catalog.ValidateLevels(t.Context(), admin, change))

	saved, err := f.Catalog.PutLevels(t.Context(), admin, change)

	require.NoError(t, err)
	require.Equal(t, catalog.LevelTable{ConfigVersion: 2, Levels: []vip.Level{before.Levels[0], level, before.Levels[2]}}, saved)
	after, err := f.Catalog.GetLevels(t.Context(), admin)
	require.NoError(t, err)
	require.Equal(t, saved, after)
	require.Equal(t, []vip.ConfigChanged{{ConfigVersion: 2}}, f.ListEvents[vip.ConfigChanged]())
	require.Equal(t, []string{"vip_levels.put"}, f.ListAuditActions())
	require.Equal(t, domain.EncodeJSON(catalog.LevelTable{ConfigVersion: 2, Levels: change.Levels}), f.Tables.AuditRecords.GetRows()[0].After)
}

func TestPutProgram(t *testing.T) {
	for name, test := range map[string]struct {
		levelCount                         int
		configVersion                      *int64
		isTopLevelDisabled, hasHolderAbove bool
		expectedErr                        error
	}{
		"more levels":          {levelCount: 5},
		"stale config_version": {levelCount: 5, configVersion: new(int64(0)), expectedErr: vip.ErrVersionConflict},
		"removes active level": {levelCount: 2, expectedErr: vip.ErrLevelInUse},
		"removes held level":   {levelCount: 2, isTopLevelDisabled: true, hasHolderAbove: true, expectedErr: vip.ErrLevelInUse},
		"removes unused level": {levelCount: 2, isTopLevelDisabled: true},
	} {
		t.Run(name, func(t *testing.T) {
			f := applicationtest.New(t)
			f.Mocks.ProgramStore.EXPECT().FindMemberAboveLevel(gomock.Any(), test.levelCount, f.Now(), gomock.Any()).SetArg(3, test.hasHolderAbove).MaxTimes(1)
			if test.isTopLevelDisabled {
				f.EditLevel(3, func(level *vip.Level) { level.Status = vip.Disabled })
			}
			expected := f.Tables.VipConfigs.Get(nil).Program
			rules := expected.Rules
			rules.LevelCount = test.levelCount

			_, err := f.Catalog.PutProgram(t.Context(), admin, catalog.ProgramChange{Rules: rules, ConfigVersion: test.configVersion})

			require.ErrorIs(t, err, test.expectedErr)
			require.Equal(t, err == nil, slices.Contains(f.ListAuditActions(), "vip_program.put"))
			if err == nil {
				expected = vip.Program{Rules: rules, ConfigVersion: expected.ConfigVersion + 1}
			}
			actual, err := f.Catalog.GetProgram(t.Context(), admin)
			require.NoError(t, err)
			require.Equal(t, expected, actual)
		})
	}
}

func TestEnablingCardsCreatesOneResourceForEachActiveLevel(t *testing.T) {
	f := applicationtest.New(t)
	f.EditLevel(3, func(level *vip.Level) { level.Status = vip.Disabled })
	f.EditProgram(func(rules *vip.Rules) { rules.TrialCardEnabled = true })
	f.EditLevel(1, func(level *vip.Level) { level.TrialCardResourceID = 0 })

	library, err := f.Catalog.GetLibrary(t.Context(), admin)
	require.NoError(t, err)
	require.Len(t, library.Resources, 2)
	for _, level := range f.Tables.VipConfigs.Get(nil).Levels[:2] {
		require.Equal(t, level.Name+" trial card", library.Resources[level.TrialCardResourceID].Name)
	}
}

func TestEditResource(t *testing.T) {
	errStale := domain.NewConflictError("STALE", "the resource has changed")
	for name, test := range map[string]struct {
		id                           backpack.ResourceID
		patch                        catalog.ResourcePatch
		preconditionErr, expectedErr error
	}{
		"name":                {id: 1},
		"unknown resource":    {id: 2, expectedErr: backpack.ErrResourceNotFound},
		"another type":        {id: 1, patch: catalog.ResourcePatch{ResourceType: new(backpack.ResourceType("vehicle"))}, expectedErr: domain.ErrInvalid},
		"invalid asset_url":   {id: 1, patch: catalog.ResourcePatch{AssetURL: new("javascript:alert(1)")}, expectedErr: domain.ErrInvalid},
		"failed precondition": {id: 1, preconditionErr: errStale, expectedErr: errStale},
	} {
		t.Run(name, func(t *testing.T) {
			f := applicationtest.New(t)
			f.AddResource("medal")
			test.patch.Name = new("Gold")

			_, err := f.Catalog.EditResourceIf(t.Context(), admin, test.id, test.patch, func(backpack.Resource) error { return test.preconditionErr })

			require.ErrorIs(t, err, test.expectedErr)
			page, listErr := f.Catalog.ListResources(t.Context(), admin, applicationtest.FirstPage)
			require.NoError(t, listErr)
			require.Equal(t, err == nil, page.Items[0].Name == "Gold")
			require.Equal(t, err == nil, slices.Contains(f.ListAuditActions(), "resource.edit"))
		})
	}
}

func TestAddGroup(t *testing.T) {
	medal, card, unknown := backpack.Item{ResourceID: 1}, backpack.Item{ResourceID: 2}, backpack.Item{ResourceID: 9}
	for name, test := range map[string]struct {
		items       []backpack.Item
		expectedErr error
	}{
		"decoration":       {[]backpack.Item{medal}, nil},
		"duplicate":        {[]backpack.Item{medal, medal}, domain.ErrInvalid},
		"trial card":       {[]backpack.Item{card}, domain.ErrInvalid},
		"unknown resource": {[]backpack.Item{unknown}, backpack.ErrResourceNotFound},
	} {
		t.Run(name, func(t *testing.T) {
			f := applicationtest.New(t)
			f.AddResource("medal")
			f.AddResource(backpack.CardType)

			_, err := f.Catalog.AddGroup(t.Context(), admin, backpack.Group{Name: "set", Items: test.items})

			require.ErrorIs(t, err, test.expectedErr)
			page, listErr := f.Catalog.ListGroups(t.Context(), admin, applicationtest.FirstPage)
			require.NoError(t, listErr)
			require.Equal(t, err == nil, len(page.Items) == 1)
			require.Equal(t, err == nil, slices.Contains(f.ListAuditActions(), "resource_group.create"))
		})
	}
}

func TestPutProgramIsAtomicOnPortFailure(t *testing.T) {
	for name, getMethod := range map[string]func(applicationtest.Mocks) any{
		"LoadLibrary": func(m applicationtest.Mocks) any { return m.LibraryStore.EXPECT().LoadLibrary },
		"AllocateID":  func(m applicationtest.Mocks) any { return m.LibraryStore.EXPECT().AllocateID },
		"SaveConfig":  func(m applicationtest.Mocks) any { return m.ProgramStore.EXPECT().SaveConfig },
		"AddRecords":  func(m applicationtest.Mocks) any { return m.AuditStore.EXPECT().AddRecords },
		"AddEvents":   func(m applicationtest.Mocks) any { return m.EventStore.EXPECT().AddEvents },
	} {
		t.Run(name, func(t *testing.T) {
			f := applicationtest.New(t)
			f.FailStatement(getMethod(f.Mocks), errConnectionLost)
			rules := applicationtest.NewVipConfig().Program.Rules
			rules.TrialCardEnabled = true

			_, err := f.Catalog.PutProgram(t.Context(), admin, catalog.ProgramChange{Rules: rules})

			require.ErrorIs(t, err, domain.ErrUnavailable)
			require.Equal(t, applicationtest.NewVipConfig(), f.Tables.VipConfigs.Get(nil))
			require.Empty(t, f.Tables.Resources.GetRows())
		})
	}
}
