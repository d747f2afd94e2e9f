package vip

import (
	"fmt"
	"slices"

	"perkwallet/domain"
	"perkwallet/domain/backpack"
)

// BenefitCode names a benefit. Apps may add their own.
type BenefitCode string

// The benefits that this service acts on. It only reports the others.
const (
	DailyCoinRebate      BenefitCode = "daily_coin_rebate"
	CustomRoomBackground BenefitCode = "custom_room_background"
	AntiKick             BenefitCode = "anti_kick"
	AntiMute             BenefitCode = "anti_mute"
	RoomEntryNotice      BenefitCode = "room_entry_notice"
	OnlineGlobalNotice   BenefitCode = "online_global_notice"
)

// MaxBenefitMetadataBytes bounds a benefit's metadata, which is in every reply that lists it.
const MaxBenefitMetadataBytes = 4 << 10

// Benefit is one privilege that a level grants.
type Benefit struct {
	BenefitCode  BenefitCode         `json:"benefit_code"`
	TrialEnabled bool                `json:"trial_enabled" required:"false" doc:"Whether a trial card gives it too. The default is true, but false for daily_coin_rebate."`
	ResourceID   backpack.ResourceID `json:"resource_id" required:"false"`
	UnlockLevel  int                 `json:"unlock_level" required:"false" minimum:"0" maximum:"100" doc:"A note of where the benefit first appears. No rule reads it."`
	MetadataJSON domain.Object       `json:"metadata_json" required:"false"`
}

// NewBenefit returns a benefit with its defaults.
func NewBenefit(code BenefitCode) Benefit {
	return Benefit{BenefitCode: code, TrialEnabled: code != DailyCoinRebate}
}

// getCoinAmount returns a rebate benefit's daily coins, or zero if it names no positive integer.
func (b Benefit) getCoinAmount() domain.Amount {
	var metadata struct {
		CoinAmount domain.Amount `json:"coin_amount"`
	}
	if b.MetadataJSON.Decode(&metadata) != nil || metadata.CoinAmount < 1 || metadata.CoinAmount > domain.MaxSafeInteger {
		return 0
	}
	return metadata.CoinAmount
}

// Offer is a level without its benefits.
type Offer struct {
	Level               int                 `json:"level" minimum:"1" maximum:"100"`
	Name                string              `json:"name" minLength:"1" maxLength:"64"`
	Status              Status              `json:"status" enum:"active,disabled"`
	PriceCoin           domain.Amount       `json:"price_coin"`
	DurationMs          domain.Duration     `json:"duration_ms"`
	ResourceGroupID     backpack.GroupID    `json:"resource_group_id" required:"false"`
	TrialCardResourceID backpack.ResourceID `json:"trial_card_resource_id" required:"false" doc:"The face of the level's cards. If 0, one is made once cards can be granted."`
	SortOrder           int                 `json:"sort_order" required:"false" minimum:"-2147483648" maximum:"2147483647"`
}

// Level is one tier of a program, with the whole set of its benefits.
type Level struct {
	Offer
	Benefits []Benefit `json:"benefits" required:"false" maxItems:"200"`
}

// newDefaultLevel is a level that cannot be bought until an operator prices it.
func newDefaultLevel(levelNumber int) Level {
	return Level{Level: levelNumber, Name: fmt.Sprintf("VIP%d", levelNumber), Status: Disabled, DurationMs: 30 * domain.OneDay, SortOrder: levelNumber}
}

// GetRebateAmount returns the coins that the level's paid members get each day, or zero.
func (l Level) GetRebateAmount() domain.Amount {
	i := slices.IndexFunc(l.Benefits, func(b Benefit) bool { return b.BenefitCode == DailyCoinRebate })
	if i < 0 || l.Status != Active {
		return 0
	}
	return l.Benefits[i].getCoinAmount()
}

// validate returns the first validation error in the level, as a field under fieldPath.
func (l Level) validate(fieldPath string, library backpack.Library) error {
	if l.Status == Active && l.PriceCoin < 1 {
		return domain.NewInvalidError(fieldPath+".price_coin", "an active level needs a positive price")
	}
	if _, ok := library.Groups[l.ResourceGroupID]; !ok && l.ResourceGroupID != 0 {
		return backpack.ErrGroupNotFound.WithMessagef("%s.resource_group_id: this app has no resource group %d", fieldPath, l.ResourceGroupID)
	}
	if err := validateCardResource(fieldPath+".trial_card_resource_id", l.TrialCardResourceID, library); err != nil {
		return err
	}
	for i := range l.Benefits {
		if err := l.validateBenefit(fmt.Sprintf("%s.benefits[%d]", fieldPath, i), i, library); err != nil {
			return err
		}
	}
	return nil
}

func validateCardResource(field string, id backpack.ResourceID, library backpack.Library) error {
	if id == 0 {
		return nil
	}
	cardResource, err := library.GetResource(field, id)
	if err == nil && cardResource.ResourceType != backpack.CardType {
		return domain.NewInvalidError(field, "resource %d is not of type %s", id, backpack.CardType)
	}
	return err
}

func (l Level) validateBenefit(fieldPath string, i int, library backpack.Library) error {
	benefit := l.Benefits[i]
	if slices.ContainsFunc(l.Benefits[:i], func(previous Benefit) bool { return previous.BenefitCode == benefit.BenefitCode }) {
		return domain.NewInvalidError(fieldPath+".benefit_code", "%s is listed twice", benefit.BenefitCode)
	}
	if benefit.BenefitCode == DailyCoinRebate && l.Status == Active && benefit.getCoinAmount() == 0 {
		return domain.NewInvalidError(fieldPath+".metadata_json.coin_amount", "an active level's %s needs a positive integer", DailyCoinRebate)
	}
	if benefit.ResourceID != 0 {
		if _, err := library.GetResource(fieldPath+".resource_id", benefit.ResourceID); err != nil {
			return err
		}
	}
	return benefit.MetadataJSON.ValidateSize(fieldPath+".metadata_json", MaxBenefitMetadataBytes)
}
