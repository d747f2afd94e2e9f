package catalog

import (
	"context"

	"perkwallet/domain"
	"perkwallet/domain/audit"
	"perkwallet/domain/vip"
	"perkwallet/ports"
)

// ProgramChange replaces the program's rules.
type ProgramChange struct {
	vip.Rules
	ConfigVersion *int64 `json:"config_version,omitzero" doc:"The version that was read. If given, it must still be current."`
}

// PutProgram replaces the program's rules.
func (s *Service) PutProgram(ctx context.Context, caller domain.RequestContext, request ProgramChange) (saved vip.Program, err error) {
	err = s.RunConfigTx(ctx, caller.App, func(ctx context.Context, tx ports.Tx, current *vip.Catalog) error {
		if err := current.Program.CheckVersion(request.ConfigVersion); err != nil {
			return err
		}
		if err := s.checkLevelCount(ctx, tx, current.Config, request.LevelCount); err != nil {
			return err
		}
		next := current.WithRules(request.Rules)
		saved = next.Program
		s.audit.RecordInBatch(tx, caller, audit.Change{Action: "vip_program.put", Before: current.Program, After: saved})
		return s.saveConfigVersion(ctx, tx, next, current.Library)
	})
	return saved, err
}

func (s *Service) checkLevelCount(ctx context.Context, tx ports.Tx, current vip.Config, levelCount int) error {
	if levelCount >= current.Program.LevelCount {
		return nil
	}
	var hasHolderAbove bool
	s.programs.FindMemberAboveLevel(tx, levelCount, s.pipeline.Now(), &hasHolderAbove)
	if err := tx.Flush(ctx); err != nil {
		return err
	}
	return current.CheckLevelCount(levelCount, hasHolderAbove)
}
