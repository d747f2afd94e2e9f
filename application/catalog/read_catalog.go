package catalog

import (
	"context"

	"perkwallet/domain"
	"perkwallet/domain/backpack"
	"perkwallet/domain/vip"
	"perkwallet/ports/paging"
)

// GetProgram returns the app's program.
func (s *Service) GetProgram(ctx context.Context, caller domain.RequestContext) (vip.Program, error) {
	catalog, err := s.QueryCatalog(ctx, caller)
	if err != nil {
		return vip.Program{}, err
	}
	return catalog.Program, nil
}

// LevelTable is all of a program's levels.
type LevelTable struct {
	ConfigVersion int64       `json:"config_version"`
	Levels        []vip.Level `json:"levels"`
}

func newLevelTable(config vip.Config) LevelTable {
	return LevelTable{ConfigVersion: config.Program.ConfigVersion, Levels: config.ListLevels()}
}

// GetLevels returns the app's levels.
func (s *Service) GetLevels(ctx context.Context, caller domain.RequestContext) (LevelTable, error) {
	catalog, err := s.QueryCatalog(ctx, caller)
	if err != nil {
		return LevelTable{}, err
	}
	return newLevelTable(catalog.Config), nil
}

// ListResources returns a page of the app's resources.
func (s *Service) ListResources(ctx context.Context, caller domain.RequestContext, page paging.PageRequest) (paging.Page[backpack.Resource], error) {
	return s.pipeline.ListForApp(ctx, caller, page, s.library.ListResources)
}

// ListGroups returns a page of the app's resource groups.
func (s *Service) ListGroups(ctx context.Context, caller domain.RequestContext, page paging.PageRequest) (paging.Page[backpack.Group], error) {
	return s.pipeline.ListForApp(ctx, caller, page, s.library.ListGroups)
}

// GetLibrary returns all of the app's resources and groups. The maps are shared, and must not be changed.
func (s *Service) GetLibrary(ctx context.Context, caller domain.RequestContext) (backpack.Library, error) {
	catalog, err := s.QueryCatalog(ctx, caller)
	if err != nil {
		return backpack.Library{}, err
	}
	return catalog.Library, nil
}
