package console

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"perkwallet/application/catalog"
	"perkwallet/domain"
	"perkwallet/domain/backpack"
	"perkwallet/domain/vip"
)

// levelsPerPage is the matrix's maximum column count. A program with more levels is paginated.
const levelsPerPage = 10

func newLevelsPage() *page {
	const successMessage = "The levels have been saved."
	return &page{
		name: "levels", Title: "Levels and benefits", Description: "A level gives exactly what is ticked in its column. Nothing is inherited.",
		loadData: func(req *pageRequest) (any, error) { return req.loadMatrix() },
		actions: map[string]*action{
			"save":    newLevelsAction(&action{Title: "Save the levels", successMessage: successMessage, isInline: true, loadStoredFields: loadStoredMatrixFields}, (*matrix).buildFields),
			"benefit": newLevelsAction(&action{Title: "Details of a benefit", successMessage: successMessage, loadFields: loadBenefitFields}, (*matrix).buildFieldsWithDetails),
		},
	}
}

// levelPage is one page of the stored levels.
type levelPage struct {
	catalog.LevelTable
	library backpack.Library
	// FirstLevels is the first level number of each page.
	FirstLevels []int
}

func (req *pageRequest) loadLevels() (displayed levelPage, err error) {
	if displayed.LevelTable, err = req.services.Catalog.GetLevels(req, req.Caller); err != nil {
		return displayed, err
	}
	levelChunks := slices.Collect(slices.Chunk(displayed.Levels, levelsPerPage))
	for _, levelChunk := range levelChunks {
		displayed.FirstLevels = append(displayed.FirstLevels, levelChunk[0].Level)
	}
	from, _ := strconv.Atoi(req.query.Get("from"))
	displayed.Levels = levelChunks[max(0, slices.Index(displayed.FirstLevels, from))]
	displayed.library, err = req.services.Catalog.GetLibrary(req, req.Caller)
	return displayed, err
}

// newLevelsAction sets the previewChanges and run functions of an action whose request is built from the matrix.
func newLevelsAction(pageAction *action, fields func(*matrix, *pageRequest) []field) *action {
	decodeChange := func(req *pageRequest) (m *matrix, edited catalog.LevelsChange, err error) {
		if m, err = req.loadMatrix(); err == nil {
			err = m.checkNewBenefit()
		}
		if err == nil {
			version := field{Name: "config_version", Kind: kindInteger, Value: req.form.Get("config_version"), isClearable: true}
			err = req.decodeFields(append(fields(m, req), version), &edited)
		}
		return m, edited, req.labelErrorWithLevel(m, err)
	}
	pageAction.previewChanges = func(req *pageRequest) ([]change, error) {
		m, edited, err := decodeChange(req)
		if err != nil {
			return nil, err
		}
		changes := diffProperties(req.listLevelProperties(m.Levels, m.library), req.listLevelProperties(edited.Levels, m.library))
		return changes, req.labelErrorWithLevel(m, req.services.Catalog.ValidateLevels(req, req.Caller, edited))
	}
	pageAction.run = func(req *pageRequest) error {
		_, edited, err := decodeChange(req)
		if err == nil {
			_, err = req.services.Catalog.PutLevels(req, req.Caller, edited)
		}
		return err
	}
	return pageAction
}

var levelPathPattern = regexp.MustCompile(`levels\[(\d+)\]\.(benefits\[\d+\]\.)?`)

// labelErrorWithLevel replaces the zero-based levels[index] in err's message with the level number.
func (req *pageRequest) labelErrorWithLevel(m *matrix, err error) error {
	if err == nil || m == nil {
		return err
	}
	domainErr := domain.AsError(err)
	return domainErr.WithMessagef("%s", levelPathPattern.ReplaceAllStringFunc(domainErr.Message, func(path string) string {
		index, _ := strconv.Atoi(levelPathPattern.FindStringSubmatch(path)[1])
		return req.Language.translate("Level %d", m.Levels[0].Level+index) + " · "
	}))
}

// listLevelProperties returns every editable setting of levels.
func (req *pageRequest) listLevelProperties(levels []vip.Level, library backpack.Library) (properties []property) {
	translate := req.Language.translate
	for _, level := range levels {
		prefix := translate("Level %d", level.Level) + " · "
		for _, f := range req.listFieldProperties(buildLevelFields(level, library)) {
			properties = append(properties, property{prefix + f.name, f.value})
		}
		for _, b := range level.Benefits {
			name, eligibility := prefix+req.Language.translateCode(b.BenefitCode), translate("Members only")
			if b.TrialEnabled {
				eligibility = translate("Members and trial cards")
			}
			properties = append(properties, property{name, eligibility}, property{name + " · " + translate("Metadata"), formatObject(b.MetadataJSON)})
			if b.ResourceID != 0 {
				properties = append(properties, property{name + " · " + translate("Resource"), formatResource(b.ResourceID, library)})
			}
		}
	}
	return properties
}

// buildLevelFields returns the inputs of a level's settings, without its benefits.
func buildLevelFields(level vip.Level, library backpack.Library) []field {
	isCard := func(r backpack.Resource) bool { return r.ResourceType == backpack.CardType }
	fields := []field{
		{Name: "name", Label: "Name", Value: level.Name, Required: true},
		{Name: "status", Label: "Status", Value: string(level.Status), Options: []option{
			{Value: string(vip.Active), Label: "On sale"}, {Value: string(vip.Disabled), Label: "Off sale"},
		}},
		{Name: "price_coin", Label: "Price in coins", Kind: kindInteger, Value: formatText(level.PriceCoin), Required: true},
		{Name: "duration_ms", Label: "Days", Kind: kindDays, Value: formatDays(level.DurationMs), Required: true},
		{Name: "resource_group_id", Label: "Resource group", Kind: kindInteger, Value: formatText(level.ResourceGroupID), Options: buildGroupOptions(library)},
		{Name: "trial_card_resource_id", Label: "Card face", Kind: kindInteger, Value: formatText(level.TrialCardResourceID),
			Options: buildResourceOptions(library, isCard, option{Value: "0", Label: "Automatic"})},
		{Name: "sort_order", Label: "Sort order", Kind: kindInteger, Value: formatText(level.SortOrder), Required: true},
	}
	for i := range fields {
		fields[i].Name = fmt.Sprintf("levels.%d.%s", level.Level, fields[i].Name)
	}
	return fields
}

// loadBenefitFields returns the resource and metadata inputs of one benefit, for each level that has it.
func loadBenefitFields(req *pageRequest) ([]field, error) {
	displayed, err := req.loadLevels()
	fields := []field{{Name: "config_version", Value: formatText(displayed.ConfigVersion)}}
	resources := buildResourceOptions(displayed.library, func(backpack.Resource) bool { return true }, option{Value: "0", Label: "None"})
	for _, level := range displayed.Levels {
		if b, found := findBenefit(level, vip.BenefitCode(req.getItemParam())); found {
			inputName, prefix := formatCellName(level, b.BenefitCode), req.Language.translate("Level %d", level.Level)+" · "
			fields = append(fields,
				field{Name: inputName + ".resource", Label: prefix + req.Language.translate("Resource"), Value: formatText(b.ResourceID), Options: resources, IsHalfWidth: true},
				field{Name: inputName + ".metadata", Label: prefix + req.Language.translate("Metadata"), Value: b.MetadataJSON.String(), IsHalfWidth: true})
		}
	}
	return fields, err
}

func findBenefit(level vip.Level, code vip.BenefitCode) (vip.Benefit, bool) {
	if i := slices.IndexFunc(level.Benefits, func(b vip.Benefit) bool { return b.BenefitCode == code }); i >= 0 {
		return level.Benefits[i], true
	}
	return vip.NewBenefit(code), false
}
