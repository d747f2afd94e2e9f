package console

import (
	"cmp"
	"encoding/json/jsontext"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"perkwallet/domain"
	"perkwallet/domain/vip"
)

// newBenefitCode is the placeholder, in input names, for the row that adds a benefit.
const newBenefitCode vip.BenefitCode = "+"

// matrix is the form of levels and benefits: the stored values, overridden by the posted ones.
type matrix struct {
	levelPage
	// Version is the config_version at which the form was first rendered.
	Version string
	// Baseline is the encoded stored values of that version. IsPosted means that the posted form overrides them.
	Baseline string
	IsPosted bool
	// SettingRows has a row for each setting, and Benefits one for each benefit. Both have a cell for each level.
	SettingRows [][]field
	Benefits    []benefitRow
}

type benefitRow struct {
	Code            vip.BenefitCode
	IsNew, IsRebate bool
	Cells           []benefitCell
}

type benefitCell struct {
	Name                      string
	IsEnabled, IsTrialEnabled bool
	Coins                     string
	stored                    vip.Benefit
}

func formatCellName(level vip.Level, code vip.BenefitCode) string {
	return fmt.Sprintf("%d.%s", level.Level, code)
}

func (req *pageRequest) loadMatrix() (*matrix, error) {
	m, err := req.loadStoredMatrix()
	if err != nil {
		return nil, err
	}
	if m.IsPosted = req.form.Has("matrix"); m.IsPosted {
		m.applyPostedForm(req.form)
	} else {
		m.Baseline = encodeBaseline(m.listInputs(req.Language))
	}
	return m, nil
}

func loadStoredMatrixFields(req *pageRequest) ([]field, error) {
	m, err := req.loadStoredMatrix()
	if err != nil {
		return nil, err
	}
	return m.listInputs(req.Language), nil
}

func (req *pageRequest) loadStoredMatrix() (*matrix, error) {
	displayed, err := req.loadLevels()
	if err != nil {
		return nil, err
	}
	m := &matrix{levelPage: displayed, Version: formatText(displayed.ConfigVersion)}
	for _, level := range m.Levels {
		for i, f := range buildLevelFields(level, m.library) {
			if i == len(m.SettingRows) {
				m.SettingRows = append(m.SettingRows, nil)
			}
			m.SettingRows[i] = append(m.SettingRows[i], f)
		}
	}
	for _, code := range m.listBenefitCodes(req.form) {
		m.Benefits = append(m.Benefits, m.buildBenefitRow(code))
	}
	return m, nil
}

// listInputs returns the form's inputs, each labelled with its level.
func (m *matrix) listInputs(l *language) []field {
	inputs := []field{{Name: "config_version", Value: m.Version}}
	for i, level := range m.Levels {
		prefix := l.translate("Level %d", level.Level) + " · "
		for _, row := range m.SettingRows {
			setting := row[i]
			setting.Label = prefix + l.translate(setting.Label)
			inputs = append(inputs, setting)
		}
		for _, row := range m.Benefits {
			cell, label := row.Cells[i], prefix+l.translateCode(row.Code)
			detail := field{Name: cell.Name + ".trial", Label: label + " · " + l.translate("Trial"), Kind: kindCheckbox, Value: formatCheckbox(cell.IsTrialEnabled)}
			if row.IsRebate {
				detail = field{Name: cell.Name + ".coins", Label: label + " · " + l.translate("Coins"), Value: cell.Coins}
			}
			inputs = append(inputs, field{Name: cell.Name, Label: label, Kind: kindCheckbox, Value: formatCheckbox(cell.IsEnabled)}, detail)
		}
	}
	return inputs
}

// checkNewBenefit rejects a new code that no level has, because the request could not contain it.
func (m *matrix) checkNewBenefit() error {
	row := m.Benefits[len(m.Benefits)-1]
	if row.Code != "" && !slices.ContainsFunc(row.Cells, func(cell benefitCell) bool { return cell.IsEnabled }) {
		return domain.NewInvalidError("new_code", "tick at least one level for %q, or clear the code", row.Code)
	}
	return nil
}

// maxPostedBenefitRows bounds the rows that a posted form can add to the stored ones.
const maxPostedBenefitRows = 200

// listBenefitCodes returns the codes in order of first occurrence. It always includes the rebate, and
// each row of the posted form, so that its edits survive a concurrent removal of the benefit.
func (m *matrix) listBenefitCodes(form url.Values) []vip.BenefitCode {
	codes := []vip.BenefitCode{vip.DailyCoinRebate}
	for _, level := range m.Levels {
		for _, b := range level.Benefits {
			if !slices.Contains(codes, b.BenefitCode) {
				codes = append(codes, b.BenefitCode)
			}
		}
	}
	posted := strings.Fields(form.Get("benefit_codes"))
	for _, code := range posted[:min(len(posted), maxPostedBenefitRows)] {
		if !slices.Contains(codes, vip.BenefitCode(code)) {
			codes = append(codes, vip.BenefitCode(code))
		}
	}
	return append(codes, newBenefitCode)
}

func (m *matrix) buildBenefitRow(code vip.BenefitCode) benefitRow {
	row := benefitRow{Code: code, IsNew: code == newBenefitCode, IsRebate: code == vip.DailyCoinRebate}
	if row.IsNew {
		row.Code = ""
	}
	for _, level := range m.Levels {
		b, found := findBenefit(level, code)
		row.Cells = append(row.Cells, benefitCell{
			Name: formatCellName(level, code), IsEnabled: found, IsTrialEnabled: b.TrialEnabled, Coins: string(decodeMetadata(b)["coin_amount"]), stored: b,
		})
	}
	return row
}

func decodeMetadata(b vip.Benefit) (metadata map[string]jsontext.Value) {
	_ = b.MetadataJSON.Decode(&metadata) // An Object is always a JSON object.
	return metadata
}

func (m *matrix) applyPostedForm(form url.Values) {
	m.Version, m.Baseline = form.Get("config_version"), form.Get(baselineInput)
	for _, row := range m.SettingRows {
		for i := range row {
			row[i].Value = form.Get(row[i].Name)
		}
	}
	m.Benefits[len(m.Benefits)-1].Code = vip.BenefitCode(strings.TrimSpace(form.Get("new_code")))
	for _, row := range m.Benefits {
		for i := range row.Cells {
			cell := &row.Cells[i]
			cell.IsEnabled = form.Has(cell.Name)
			if row.IsRebate {
				cell.Coins = strings.TrimSpace(form.Get(cell.Name + ".coins"))
			} else {
				cell.IsTrialEnabled = form.Has(cell.Name + ".trial")
			}
		}
	}
}

// buildFields returns the request's fields. A benefit's resource and metadata keep their stored values.
func (m *matrix) buildFields(*pageRequest) []field { return m.buildRequestFields(nil) }

// buildFieldsWithDetails is buildFields with the resources and metadata from one benefit's dialog.
func (m *matrix) buildFieldsWithDetails(req *pageRequest) []field {
	return m.buildRequestFields(req.form)
}

func (m *matrix) buildRequestFields(details url.Values) []field {
	fields := slices.Concat(m.SettingRows...)
	for i, level := range m.Levels {
		pathPrefix := fmt.Sprintf("levels.%d.", level.Level)
		fields = append(fields, field{Name: pathPrefix + "level", Kind: kindInteger, Value: formatText(level.Level)})
		for n, row := range m.Benefits {
			// Stored benefits keep their indexes, which clients may use as display order, and new ones are appended.
			index := slices.IndexFunc(level.Benefits, func(b vip.Benefit) bool { return b.BenefitCode == row.Code })
			if index < 0 || row.IsNew {
				index = len(level.Benefits) + n
			}
			if cell := row.Cells[i]; cell.IsEnabled {
				fields = append(fields, cell.buildRequestFields(fmt.Sprintf("%sbenefits.%d.", pathPrefix, index), row, details)...)
			}
		}
	}
	return fields
}

func (c benefitCell) buildRequestFields(pathPrefix string, row benefitRow, details url.Values) []field {
	metadata := c.stored.MetadataJSON.String()
	if row.IsRebate {
		metadata = c.encodeRebateMetadata()
	}
	if details.Has(c.Name + ".metadata") {
		metadata = details.Get(c.Name + ".metadata")
	}
	return []field{
		{Name: pathPrefix + "benefit_code", Value: string(row.Code), isClearable: true},
		{Name: pathPrefix + "trial_enabled", Kind: kindCheckbox, Value: formatCheckbox(c.IsTrialEnabled)},
		{Name: pathPrefix + "unlock_level", Kind: kindInteger, Value: formatText(c.stored.UnlockLevel)},
		{Name: pathPrefix + "resource_id", Kind: kindInteger, Value: cmp.Or(details.Get(c.Name+".resource"), formatText(c.stored.ResourceID))},
		{Name: pathPrefix + "metadata_json", Kind: kindObject, Value: metadata},
	}
}

func (c benefitCell) encodeRebateMetadata() string {
	metadata := map[string]any{}
	for key, value := range decodeMetadata(c.stored) {
		metadata[key] = value
	}
	delete(metadata, "coin_amount")
	if c.Coins != "" {
		metadata["coin_amount"] = field{Kind: kindInteger, Value: strings.ToValidUTF8(c.Coins, "")}.toJSONValue()
	}
	return string(domain.EncodeJSON(metadata))
}
