package vip

import (
	"fmt"
	"slices"

	"perkwallet/domain"
	"perkwallet/domain/backpack"
)

// Config is a program and its levels, as an operator configures them.
type Config struct {
	Program Program
	// Levels has level n at index n-1. Those above Program.LevelCount are unused, and are retained so that an expired
	// membership's level still has a name.
	Levels []Level
}

// ListLevels returns the levels up to Program.LevelCount.
func (c Config) ListLevels() []Level { return c.Levels[:c.Program.LevelCount] }

// WithRules returns the next version, under new rules. Added levels are disabled and have no benefits.
func (c Config) WithRules(rules Rules) Config {
	c.Program = Program{Rules: rules, ConfigVersion: c.Program.ConfigVersion + 1}
	c.Levels = slices.Clone(c.Levels)
	for len(c.Levels) < rules.LevelCount {
		c.Levels = append(c.Levels, newDefaultLevel(len(c.Levels)+1))
	}
	return c
}

// CheckLevelCount rejects a level count that would drop a level that is on sale, or that someone holds.
func (c Config) CheckLevelCount(count int, isHigherLevelHeld bool) error {
	for _, level := range c.ListLevels() {
		if level.Level > count && level.Status == Active {
			return ErrLevelInUse.WithMessagef("level %d is active: disable it first", level.Level)
		}
	}
	if isHigherLevelHeld {
		return ErrLevelInUse.WithMessagef("a level above %d is still held, as a membership or a card", count)
	}
	return nil
}

// WithLevels returns the next version, in which each given level is replaced whole.
func (c Config) WithLevels(levels []Level, library backpack.Library) (Config, error) {
	next := c.WithRules(c.Program.Rules)
	for i, level := range levels {
		fieldPath := fmt.Sprintf("levels[%d]", i)
		if level.Level < 1 || level.Level > c.Program.LevelCount {
			return c, domain.NewInvalidError(fieldPath+".level", "must be 1 to the program's level_count, %d", c.Program.LevelCount)
		}
		if slices.ContainsFunc(levels[:i], func(previous Level) bool { return previous.Level == level.Level }) {
			return c, domain.NewInvalidError(fieldPath+".level", "level %d is listed twice", level.Level)
		}
		if err := level.validate(fieldPath, library); err != nil {
			return c, err
		}
		next.Levels[level.Level-1] = level
	}
	return next, nil
}

// NeedsCardResource reports whether cards of level can be granted but have no trial_card_resource_id.
func (c Config) NeedsCardResource(level Level) bool {
	return c.Program.TrialCardEnabled && level.Status == Active && level.TrialCardResourceID == 0
}

// GetDefaultCardResource returns the card resource for a level that has none, and whether it exists in library, as
// it does when an operator submits the same level again.
func (l Level) GetDefaultCardResource(library backpack.Library) (cardResource backpack.Resource, exists bool) {
	cardResource = backpack.Resource{
		ResourceType: backpack.CardType, Name: l.Name + " trial card",
		MetadataJSON: domain.Object(fmt.Sprintf(`{"level":%d}`, l.Level)),
	}
	for _, resource := range library.Resources {
		var metadata struct {
			Level int `json:"level"`
		}
		if resource.Appearance == cardResource.Appearance && resource.MetadataJSON.Decode(&metadata) == nil && metadata.Level == l.Level {
			return resource, true
		}
	}
	return cardResource, false
}

// GetRebateAmounts returns the daily coins of each level that pays any.
func (c Config) GetRebateAmounts() map[int]domain.Amount {
	amounts := map[int]domain.Amount{}
	for _, level := range c.ListLevels() {
		if amount := level.GetRebateAmount(); amount > 0 {
			amounts[level.Level] = amount
		}
	}
	return amounts
}
