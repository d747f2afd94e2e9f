package console

import (
	"slices"

	"perkwallet/application/catalog"
	"perkwallet/domain/vip"
)

func newProgramPage() *page {
	return &page{
		name: "program", MenuGroup: "Catalog", Title: "VIP program", Description: "The rules of buying, upgrading and granting VIP.",
		loadData: func(req *pageRequest) (any, error) {
			program, err := req.services.Catalog.GetProgram(req, req.Caller)
			return struct {
				vip.Program
				Fields []field
			}{program, buildProgramFields(program)}, err
		},
		actions: map[string]*action{"edit": {
			Title: "Edit the program", successMessage: "The program has been saved.",
			loadFields: func(req *pageRequest) ([]field, error) {
				program, err := req.services.Catalog.GetProgram(req, req.Caller)
				return buildProgramFields(program), err
			},
			previewChanges: previewProgramChanges,
			run:            func(req *pageRequest) error { return req.executeWithForm(req.Caller, req.services.Catalog.PutProgram) },
		}},
	}
}

func buildProgramFields(p vip.Program) []field {
	return []field{
		{Name: "status", Label: "Status", Value: string(p.Status), Hint: "While it is off, nothing is sold or granted and no benefit applies.", Options: []option{
			{Value: string(vip.Active), Label: "On"}, {Value: string(vip.Disabled), Label: "Off"},
		}},
		{Name: "level_count", Label: "Number of levels", Kind: kindInteger, Value: formatText(p.LevelCount), Required: true, Hint: "New levels start off sale."},
		{Name: "upgrade_expiry_policy", Label: "On an upgrade", Value: string(p.UpgradeExpiryPolicy), Hint: "A renewal always adds time, and a downgrade is always refused.", Options: []option{
			{Value: string(vip.Pause), Label: "The time left resumes afterwards"},
			{Value: string(vip.KeepRemaining), Label: "The time left carries over"}, {Value: string(vip.Replace), Label: "The time left is forfeited"},
		}},
		{Name: "grant_mode", Label: "Grants give", Value: string(p.GrantMode), Hint: "What operators, managers and campaigns hand out.", Options: []option{
			{Value: string(vip.DirectMembership), Label: "A membership"}, {Value: string(vip.TrialCard), Label: "A trial card"},
		}},
		{Name: "trial_card_enabled", Label: "Trial cards", Kind: kindCheckbox, Value: formatCheckbox(p.TrialCardEnabled), Hint: "A worn card counts in place of the paid level."},
		{Name: "program_type", Label: "Program type", Value: string(p.ProgramType), Hint: "The tiered type reserves room backgrounds for those with the benefit.", Options: []option{
			{Value: string(vip.TieredPrivilegeV1), Label: "Tiered privileges"}, {Value: string(vip.LegacyTimed), Label: "Timed levels"},
		}},
		{Name: "same_level_expiry_policy", Value: p.SameLevelExpiryPolicy},
		{Name: "downgrade_purchase_policy", Value: p.DowngradePurchasePolicy},
		{Name: "benefit_inheritance_policy", Value: p.BenefitInheritancePolicy},
		{Name: "config_version", Kind: kindInteger, Value: formatText(p.ConfigVersion)},
	}
}

func previewProgramChanges(req *pageRequest) ([]change, error) {
	edited, err := req.decodeForm[catalog.ProgramChange]()
	if err != nil {
		return nil, err
	}
	current, err := req.services.Catalog.GetProgram(req, req.Caller)
	if err != nil {
		return nil, err
	}
	return diffProperties(req.listFieldProperties(buildProgramFields(current)), req.listFieldProperties(req.Dialog.Fields)), current.CheckVersion(edited.ConfigVersion)
}

// listFieldProperties returns the translated labels and values of the visible fields.
func (req *pageRequest) listFieldProperties(fields []field) (properties []property) {
	for _, f := range fields {
		if f.Label != "" {
			properties = append(properties, property{req.Language.translate(f.Label), req.FormatFieldValue(f)})
		}
	}
	return properties
}

// FormatFieldValue returns the label of a field's selected option, or else its Value.
func (req *pageRequest) FormatFieldValue(f field) string {
	if f.Kind == kindCheckbox {
		f.Options = []option{{Value: formatCheckbox(true), Label: "On"}, {Value: formatCheckbox(false), Label: "Off"}}
	}
	if i := slices.IndexFunc(f.Options, func(o option) bool { return o.Value == f.Value }); i >= 0 {
		return req.Language.translateOption(f.Options[i])
	}
	return f.Value
}
