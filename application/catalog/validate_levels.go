package catalog

import (
	"context"

	"perkwallet/domain"
)

// ValidateLevels returns the error that PutLevels would return now, and writes nothing.
func (s *Service) ValidateLevels(ctx context.Context, caller domain.RequestContext, request LevelsChange) error {
	current, err := s.config.Query(ctx, s.pipeline, caller)
	if err != nil {
		return err
	}
	if err := current.Program.CheckVersion(request.ConfigVersion); err != nil {
		return err
	}
	_, err = current.WithLevels(request.Levels, current.Library)
	return err
}
