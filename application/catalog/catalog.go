// Package catalog is an app's VIP configuration: its program, levels, resources and resource groups.
//
// The invariants:
//
//   - Every change holds the app's exclusive lock and commits with its audit record, so a command reads one whole version.
//   - Each change of the program or the levels increments config_version and emits VipConfigChanged.
//   - level_count never drops below an active level, or below a level that a membership or card has.
//   - While trial cards are enabled, every active level has a card resource.
//   - Resources and groups are never deleted, and a resource's type never changes.
package catalog

import (
	"context"

	"perkwallet/application/auditlog"
	"perkwallet/application/outbox"
	"perkwallet/application/pipeline"
	"perkwallet/domain"
	"perkwallet/domain/backpack"
	"perkwallet/domain/vip"
	"perkwallet/ports"
)

// Service reads and changes an app's catalog.
type Service struct {
	pipeline *pipeline.Pipeline
	programs ports.ProgramStore
	library  ports.LibraryStore
	config   *pipeline.ConfigCache[*vip.Catalog]
	outbox   *outbox.Outbox
	audit    *auditlog.Log
}

// New returns the service.
func New(p *pipeline.Pipeline, programs ports.ProgramStore, library ports.LibraryStore, events *outbox.Outbox, audit *auditlog.Log) *Service {
	load := func(b ports.Batch) func() *vip.Catalog {
		var config vip.Config
		var resources backpack.Library
		programs.LoadConfig(b, &config)
		library.LoadLibrary(b, &resources)
		return func() *vip.Catalog { return vip.NewCatalog(config, resources) }
	}
	return &Service{pipeline: p, programs: programs, library: library, outbox: events, audit: audit, config: &pipeline.ConfigCache[*vip.Catalog]{Load: load}}
}

// DeclareCatalog declares the read of GetCatalog.
func (s *Service) DeclareCatalog(p *pipeline.ReadPlan) { s.config.Prefetch(p) }

// GetCatalog returns the catalog of the command's app. It is shared, and must not be changed.
func (s *Service) GetCatalog(tx *pipeline.Tx) *vip.Catalog { return s.config.Get(tx) }

// QueryCatalog is GetCatalog outside a command.
func (s *Service) QueryCatalog(ctx context.Context, caller domain.RequestContext) (*vip.Catalog, error) {
	return s.config.Query(ctx, s.pipeline, caller)
}

// InitializeApp stores a new app's program.
func (s *Service) InitializeApp(b ports.Batch, preset string) {
	s.programs.SaveConfig(b, vip.NewPreset(preset))
}

// RunConfigTx runs edit on the stored catalog under the app's exclusive lock, which blocks the app's commands.
func (s *Service) RunConfigTx(ctx context.Context, app domain.AppCode, edit func(context.Context, ports.Tx, *vip.Catalog) error) error {
	return s.pipeline.RunConfigTx(ctx, app, func(ctx context.Context, tx ports.Tx) error {
		current, err := s.config.Read(ctx, tx)
		if err != nil {
			return err
		}
		return edit(ctx, tx, current)
	})
}

// saveConfigVersion stores next, after creating the default card resource of each level that requires one.
func (s *Service) saveConfigVersion(ctx context.Context, tx ports.Tx, next vip.Config, library backpack.Library) error {
	for i, level := range next.Levels {
		if !next.NeedsCardResource(level) {
			continue
		}
		cardResource, exists := level.GetDefaultCardResource(library)
		if !exists {
			var err error
			if cardResource, err = s.addResource(ctx, tx, library, cardResource); err != nil {
				return err
			}
		}
		next.Levels[i].TrialCardResourceID = cardResource.ResourceID
	}
	s.programs.SaveConfig(tx, next)
	s.outbox.EmitAppEvent(tx, vip.ConfigChanged{ConfigVersion: next.Program.ConfigVersion})
	return nil
}
