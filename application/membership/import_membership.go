package membership

import (
	"perkwallet/application/pipeline"
	"perkwallet/domain"
	"perkwallet/domain/vip"
)

// DeclareImport declares the reads of CheckImportable and, for a level above 0, of ImportMembership.
func (s *Service) DeclareImport(p *pipeline.ReadPlan, level int) {
	s.memberships.Prefetch(p, p.User)
	if level > 0 {
		s.declareChange(p)
	}
}

// CheckImportable rejects an import for a user whose membership is active.
func (s *Service) CheckImportable(tx *pipeline.Tx) error {
	return s.getMembership(tx).CheckImportable(tx.Now)
}

// ImportMembership sets the membership that the user had in another system.
func (s *Service) ImportMembership(tx *pipeline.Tx, level int, expiresAt domain.Millis, reason string) error {
	term, err := s.catalog.GetCatalog(tx).Program.ImportTerm(level, expiresAt, tx.Now)
	if err == nil {
		_, err = s.replaceSchedule(tx, vip.Schedule{Term: term}, vip.Attribution{Cause: vip.CauseImport, Reason: reason})
	}
	return err
}
