package applicationtest

import (
	"uuid"

	"github.com/stretchr/testify/require"

	"perkwallet/application/catalog"
	"perkwallet/application/membership"
	"perkwallet/application/pipeline"
	"perkwallet/application/pipeline/pipelinetest"
	"perkwallet/domain"
	"perkwallet/domain/backpack"
	"perkwallet/domain/vip"
	"perkwallet/ports"
)

// DaysToDuration returns a duration of dayCount days.
func DaysToDuration(dayCount int) domain.Duration { return domain.Duration(dayCount) * domain.OneDay }

// AfterDays returns the instant dayCount days after pipelinetest.StartTime.
func AfterDays(dayCount int) domain.Millis {
	return pipelinetest.StartTime + domain.Millis(DaysToDuration(dayCount))
}

// EditProgram saves the program's rules as edit changes them.
func (f *Fixture) EditProgram(edit func(*vip.Rules)) {
	f.t.Helper()
	rules := f.Tables.VipConfigs.Get(nil).Program.Rules
	edit(&rules)
	_, err := f.Catalog.PutProgram(f.t.Context(), Admin, catalog.ProgramChange{Rules: rules})
	require.NoError(f.t, err)
}

// EditLevel saves a level as edit changes it.
func (f *Fixture) EditLevel(number int, edit func(*vip.Level)) {
	f.t.Helper()
	level := f.Tables.VipConfigs.Get(nil).Levels[number-1]
	edit(&level)
	_, err := f.Catalog.PutLevels(f.t.Context(), Admin, catalog.LevelsChange{Levels: []vip.Level{level}})
	require.NoError(f.t, err)
}

// AddResource adds a resource to the library.
func (f *Fixture) AddResource(resourceType backpack.ResourceType) backpack.ResourceID {
	f.t.Helper()
	resource, err := f.Catalog.AddResource(f.t.Context(), Admin, backpack.Resource{ResourceType: resourceType, Name: string(resourceType)})
	require.NoError(f.t, err)
	return resource.ResourceID
}

// SetLevelItems makes a level grant items.
func (f *Fixture) SetLevelItems(number int, items ...backpack.Item) {
	f.t.Helper()
	group, err := f.Catalog.AddGroup(f.t.Context(), Admin, backpack.Group{Name: "group", Items: items})
	require.NoError(f.t, err)
	f.EditLevel(number, func(level *vip.Level) { level.ResourceGroupID = group.ResourceGroupID })
}

// MustPurchase purchases a level for the user, and returns the order's id.
func (f *Fixture) MustPurchase(user domain.UserID, level int) uuid.UUID {
	f.t.Helper()
	reply, err := f.Memberships.PurchaseVip(f.t.Context(), NewUserContext(user), membership.Purchase{CommandID: f.NewCommandID(), Level: level})
	require.NoError(f.t, err)
	return reply.Order.OrderID
}

// GetDecoration returns the user's entitlement to a resource, evaluated now, or the zero value.
func (f *Fixture) GetDecoration(user domain.UserID, resource backpack.ResourceID) backpack.Entitlement {
	for _, entitlement := range f.Tables.Decorations.GetRows() {
		if entitlement.UserID == user && entitlement.ResourceID == resource {
			return entitlement.At(f.Now())
		}
	}
	return backpack.Entitlement{}
}

// RunCommand runs a command with a new idempotency key, for operations that take a *pipeline.Tx.
func (f *Fixture) RunCommand(caller domain.RequestContext, declareReads func(*pipeline.ReadPlan), decide func(*pipeline.Tx) error) error {
	scope := pipeline.Scope{RequestContext: caller, Key: pipeline.NewKey(ports.NamespaceBackend, f.NewCommandID(), "test", caller.User, nil)}
	_, err := f.Pipeline.Run(f.t.Context(), funcCommand{scope, declareReads, decide})
	return err
}

type funcCommand struct {
	scope        pipeline.Scope
	declareReads func(*pipeline.ReadPlan)
	decide       func(*pipeline.Tx) error
}

func (c funcCommand) Scope() pipeline.Scope { return c.scope }

func (c funcCommand) DeclareReads(p *pipeline.ReadPlan) { c.declareReads(p) }

func (c funcCommand) Decide(tx *pipeline.Tx) (pipeline.Idempotent, error) {
	return pipeline.Idempotent{}, c.decide(tx)
}
