package gormstore

import (
	"perkwallet/domain"
	"perkwallet/domain/vip"
	"perkwallet/ports"
)

var (
	programs = newTable(newProgramModel, programModel.toDomain, apps)
	levels   = newTable(newLevelModel, levelModel.toDomain, programs)
	benefits = newTable(newBenefitModel, benefitModel.toDomain, levels)
)

type levelBenefit struct {
	Level    int
	Position int // in the level's list
	vip.Benefit
}

// Programs implements ports.ProgramStore.
type Programs struct{}

func (Programs) LoadConfig(b ports.Batch, into *vip.Config) {
	programs.find(b, programs.newQuery(b), func(program vip.Program) { into.Program = program })
	levels.find(b, levels.newQuery(b).Order("level"), func(offer vip.Offer) {
		into.Levels = append(into.Levels, vip.Level{Offer: offer})
	})
	benefits.find(b, benefits.newQuery(b).Order("level, position"), func(row levelBenefit) {
		level := &into.Levels[row.Level-1]
		level.Benefits = append(level.Benefits, row.Benefit)
	})
}

func (Programs) SaveConfig(b ports.Batch, config vip.Config) {
	var offers []vip.Offer
	var rows []levelBenefit
	for _, level := range config.Levels {
		offers = append(offers, level.Offer)
		for position, benefit := range level.Benefits {
			rows = append(rows, levelBenefit{Level: level.Level, Position: position, Benefit: benefit})
		}
	}
	programs.save(b, config.Program)
	levels.save(b, offers...)
	benefits.delete(b, "")
	benefits.create(b, rows...)
}

func (Programs) FindMemberAboveLevel(b ports.Batch, level int, now domain.Millis, found *bool) {
	t := unwrapTx(b)
	t.queueRaw(0, `SELECT EXISTS (SELECT 1 FROM user_vip_memberships WHERE app_code = $1 AND (level > $2 AND expires_at_ms > $3
			OR EXISTS (SELECT 1 FROM `+t.selectQueuedTerms()+` WHERE queued_level > $2 AND queued_until > $3)))
		OR EXISTS (SELECT 1 FROM trial_cards WHERE app_code = $1 AND level > $2 AND expires_at_ms > $3)`, scanInto(found), level, int64(now))
}
