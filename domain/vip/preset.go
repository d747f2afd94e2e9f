package vip

// tieredBenefits lists the benefits that each level of the tiered preset adds to the one below it.
var tieredBenefits = [][]BenefitCode{
	{"vip_badge_identity", "vip_medal", "avatar_frame", "vip_title"},
	{"chat_bubble", "vip_gift", "entry_effect", "visitor_history"},
	{"voice_wave", "profile_card", CustomRoomBackground, "room_image_message"},
	{"animated_avatar", "animated_room_cover", "mic_skin", "room_border", "vehicle"},
	{"colored_room_name", "colored_nickname", "colored_id", "gift_tray_skin"},
	{"hide_profile_data", "custom_avatar_frame", "leaderboard_invisible", DailyCoinRebate},
	{"custom_profile_card", "anonymous_profile_visit", "custom_gift"},
	{RoomEntryNotice, "custom_pretty_id", "custom_vehicle"},
	{AntiKick, AntiMute, OnlineGlobalNotice},
}

// NewPreset returns the configuration that a new app starts with. Any name but the two program types
// gives legacy_timed, disabled, with Pause: under KeepRemaining cheap time would become top-level time.
func NewPreset(name string) Config {
	rules := Rules{
		ProgramType: LegacyTimed, LevelCount: 10, UpgradeExpiryPolicy: KeepRemaining, GrantMode: DirectMembership, Status: Active,
		SameLevelExpiryPolicy: "extend", DowngradePurchasePolicy: "reject", BenefitInheritancePolicy: "target_only",
	}
	switch ProgramType(name) {
	case LegacyTimed:
		return Config{}.WithRules(rules)
	case TieredPrivilegeV1:
		rules.ProgramType, rules.LevelCount, rules.UpgradeExpiryPolicy = TieredPrivilegeV1, len(tieredBenefits), Replace
		rules.GrantMode, rules.TrialCardEnabled = TrialCard, true
		return withTieredBenefits(Config{}.WithRules(rules))
	default:
		rules.Status, rules.UpgradeExpiryPolicy = Disabled, Pause
		return Config{}.WithRules(rules)
	}
}

// withTieredBenefits writes each level's set out in full. This is the only inheritance there is.
func withTieredBenefits(config Config) Config {
	for from, codes := range tieredBenefits {
		for _, code := range codes {
			benefit := NewBenefit(code)
			benefit.UnlockLevel = from + 1
			for i := from; i < len(config.Levels); i++ {
				config.Levels[i].Benefits = append(config.Levels[i].Benefits, benefit)
			}
		}
	}
	return config
}
