package vip

import (
	"cmp"
	"slices"

	"perkwallet/domain"
	"perkwallet/domain/backpack"
)

// Catalog is a Config with each level's benefit lists precomputed. It is immutable, and so are the
// lists that State and Package share with it, so all requests use one until the configuration changes.
type Catalog struct {
	Config
	Library backpack.Library

	resolvedLevels    []resolvedLevel // as Levels
	purchasableLevels []*resolvedLevel
	noBenefits        benefitSet
}

type resolvedLevel struct {
	Offer
	paid, trial benefitSet
	listed      []ListedBenefit
}

// benefitSet is the benefits that a level grants to a paid member, or to a trial card.
type benefitSet struct {
	codes     []BenefitCode
	effective []EffectiveBenefit
}

// EffectiveBenefit is a benefit that a user is eligible for.
type EffectiveBenefit struct {
	BenefitCode  BenefitCode          `json:"benefit_code"`
	ResourceID   backpack.ResourceID  `json:"resource_id"`
	Resource     *backpack.Appearance `json:"resource"`
	MetadataJSON domain.Object        `json:"metadata_json"`
}

// ListedBenefit is a benefit of a level on sale.
type ListedBenefit struct {
	Benefit
	Resource *backpack.Appearance `json:"resource"`
}

// NewCatalog precomputes the benefit lists of config.
func NewCatalog(config Config, library backpack.Library) *Catalog {
	c := &Catalog{Config: config, Library: library, resolvedLevels: make([]resolvedLevel, len(config.Levels))}
	c.noBenefits = c.newBenefitSet(nil, nil)
	for i, level := range config.Levels {
		c.resolvedLevels[i] = c.resolveLevel(level)
		if level.Status == Active && level.Level <= config.Program.LevelCount {
			c.purchasableLevels = append(c.purchasableLevels, &c.resolvedLevels[i])
		}
	}
	slices.SortStableFunc(c.purchasableLevels, func(a, b *resolvedLevel) int { return cmp.Compare(a.SortOrder, b.SortOrder) })
	return c
}

// resolveLevel computes the benefits that a level grants. The rebate is money, so only paid members of an active
// level get it, regardless of its trial_enabled.
func (c *Catalog) resolveLevel(level Level) resolvedLevel {
	listed := make([]ListedBenefit, len(level.Benefits))
	for i, benefit := range level.Benefits {
		listed[i] = ListedBenefit{Benefit: benefit, Resource: c.Library.GetAppearance(benefit.ResourceID)}
	}
	return resolvedLevel{
		Offer:  level.Offer,
		listed: listed,
		paid:   c.newBenefitSet(listed, func(b Benefit) bool { return b.BenefitCode != DailyCoinRebate || level.Status == Active }),
		trial:  c.newBenefitSet(listed, func(b Benefit) bool { return b.BenefitCode != DailyCoinRebate && b.TrialEnabled }),
	}
}

func (c *Catalog) newBenefitSet(listed []ListedBenefit, isGranted func(Benefit) bool) benefitSet {
	var codes []BenefitCode
	var effective []EffectiveBenefit
	for _, b := range listed {
		if isGranted(b.Benefit) {
			codes = append(codes, b.BenefitCode)
			effective = append(effective, EffectiveBenefit{BenefitCode: b.BenefitCode, ResourceID: b.ResourceID, Resource: b.Resource, MetadataJSON: b.MetadataJSON})
		}
	}
	return benefitSet{codes: codes, effective: effective}
}

// getLevel returns a level of any status. One that was never configured grants no benefits.
func (c *Catalog) getLevel(levelNumber int) *resolvedLevel {
	if levelNumber < 1 || levelNumber > len(c.resolvedLevels) {
		return &resolvedLevel{paid: c.noBenefits, trial: c.noBenefits}
	}
	return &c.resolvedLevels[levelNumber-1]
}

// GetOffer returns a level that can be bought or granted now.
func (c *Catalog) GetOffer(levelNumber int) (Offer, error) {
	if err := c.Program.CheckActive(); err != nil {
		return Offer{}, err
	}
	offer := c.getLevel(levelNumber).Offer
	if offer.Status != Active || levelNumber > c.Program.LevelCount {
		return Offer{}, ErrLevelUnavailable.WithMessagef("level %d does not exist or is disabled", levelNumber)
	}
	return offer, nil
}

// GetItems returns the decorations that come with a level.
func (c *Catalog) GetItems(levelNumber int) []backpack.Item {
	return c.Library.Groups[c.getLevel(levelNumber).ResourceGroupID].Items
}
