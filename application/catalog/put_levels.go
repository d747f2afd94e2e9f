package catalog

import (
	"context"
	"slices"

	"perkwallet/domain"
	"perkwallet/domain/audit"
	"perkwallet/domain/vip"
	"perkwallet/ports"
)

// LevelsChange replaces the listed levels, each one whole.
type LevelsChange struct {
	ConfigVersion *int64      `json:"config_version,omitzero" doc:"The version that was read. If given, it must still be current."`
	Levels        []vip.Level `json:"levels" minItems:"1" maxItems:"100"`
}

// PutLevels replaces some levels and returns them all.
func (s *Service) PutLevels(ctx context.Context, caller domain.RequestContext, request LevelsChange) (saved LevelTable, err error) {
	err = s.RunConfigTx(ctx, caller.App, func(ctx context.Context, tx ports.Tx, current *vip.Catalog) error {
		if err := current.Program.CheckVersion(request.ConfigVersion); err != nil {
			return err
		}
		next, err := current.WithLevels(request.Levels, current.Library)
		if err == nil {
			err = s.saveConfigVersion(ctx, tx, next, current.Library)
		}
		if err != nil {
			return err
		}
		saved = newLevelTable(next)
		s.audit.RecordInBatch(tx, caller, audit.Change{Action: "vip_levels.put", Before: request.selectLevels(current.Config), After: request.selectLevels(next)})
		return nil
	})
	return saved, err
}

// selectLevels returns the levels of config that the request lists.
func (request LevelsChange) selectLevels(config vip.Config) LevelTable {
	table := newLevelTable(config)
	table.Levels = slices.DeleteFunc(slices.Clone(table.Levels), func(level vip.Level) bool {
		return !slices.ContainsFunc(request.Levels, func(requested vip.Level) bool { return requested.Level == level.Level })
	})
	return table
}
