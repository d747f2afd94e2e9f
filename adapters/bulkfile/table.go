package bulkfile

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"perkwallet/domain"
	"perkwallet/domain/bulk"
	"perkwallet/domain/spreadsheet"
)

var (
	numericIDPattern = regexp.MustCompile(`(?i)^(\d([.,]\d+e\+?|e\+)\d+|\d+[.,]0+|\d{1,3}(,\d{3})+(\.0+)?|'\d+)$`)
	roundedIDPattern = regexp.MustCompile(`^[1-9]\d{14}0+$`) // A spreadsheet keeps 15 significant digits.
	labelPattern     = regexp.MustCompile(`(?i)^((sub)?totals?|[a-z]+:|sum|sep=.?|null|nan|[[:punct:]]+|#[a-z]+[!?])$`)
)

// table is a header, and the formats that the first pass observed in the rows under it.
type table struct {
	kind                       bulk.Kind
	header                     record
	workbook                   *workbook
	width                      int
	indexes                    map[string]int
	unknownIndexes             []int // the ignored columns that no option names
	isFailuresFile, mayBeTitle bool
	groupSeparators            map[string]string // by column: the thousands separators that unambiguous cells imply
	excludedDateOrders         uint              // a bit for each of dateOrderLayouts that some cell contradicts
}

func (t *table) hasColumn(column string) bool { _, exists := t.indexes[column]; return exists }

// getCell returns a trimmed cell. It is empty if the column is absent, or holds a database's NULL in place of a value.
func (t *table) getCell(r record, column string) (text string) {
	if index, exists := t.indexes[column]; exists && index < len(r.cells) {
		text = trimCell(r.cells[index])
	}
	if column != "user_id" && column != "username" && (strings.EqualFold(text, "NULL") || text == `\N`) {
		return ""
	} else if t.isFailuresFile {
		return spreadsheet.UnescapeText(text)
	}
	return text
}

// observeRow records the formats that r implies, and returns the amounts that a spreadsheet would sum for it.
func (t *table) observeRow(r record) (sum amountSum) {
	for column, amount := range map[string]*float64{"coins": &sum.coins, "points": &sum.points} {
		text := t.getCell(r, column)
		magnitude := strings.TrimPrefix(text, "-")
		n, err := parseNumber(magnitude)
		if *amount, _ = strconv.ParseFloat(strings.TrimSuffix(text, magnitude)+n.integerDigits+"."+n.fractionDigits, 64); err != nil {
			sum.unknownCount = 1
		} else if !n.isAmbiguous && !strings.Contains(t.groupSeparators[column], n.groupSeparator) {
			t.groupSeparators[column] += n.groupSeparator
		}
	}
	if dates, invalidOrders := parseNumericDate(norm.NFKC.String(t.getCell(r, "vip_expires_at")), 0); len(dates) > 0 {
		t.excludedDateOrders |= invalidOrders
	}
	return sum
}

// parseRow returns a row's first error. It parses the other cells too, so that Row.Cells is canonical wherever possible.
func (t *table) parseRow(r record) (row bulk.Row, rowErr error) {
	if countNonBlank(r.cells[min(t.width, len(r.cells)):]) > 0 {
		rowErr = domain.NewInvalidError("row", "has more cells than the header: a value that contains the delimiter needs quotes")
	} else if index := len(bulk.FailureColumns) - 1; t.isFailuresFile && index < len(r.cells) && strings.HasPrefix(r.cells[index], "row: ") {
		// The cells of a title, a totals row or a malformed row can look valid once they are in a failures file.
		rowErr = domain.NewInvalidError("row", "failed as a whole in the earlier run: check its values, and then clear its message cell")
	}
	for _, column := range t.kind.Columns() {
		text := t.getCell(r, column)
		if canonical, err := t.parseCell(column, text, &row); err == nil {
			text = canonical
		} else if rowErr == nil {
			rowErr = domain.NewInvalidError(column, "%.70q %s", text, err)
		}
		row.Line, row.Cells = r.line, append(row.Cells, text)
	}
	return row, cmp.Or(r.err, rowErr, row.Validate(t.kind))
}

func (t *table) parseCell(column, text string, row *bulk.Row) (canonical string, err error) {
	switch {
	case text == "":
		return "", nil
	case column == "user_id":
		row.UserID, err = t.parseUserID(text)
		return string(row.UserID), err
	case column == "username":
		row.Username = norm.NFC.String(text) // macOS may write é as two code points.
		return row.Username, nil
	case column == "coins":
		return parseInteger(text, t.groupSeparators[column], domain.MaxSafeInteger, &row.Coins)
	case column == "points":
		return parseInteger(text, t.groupSeparators[column], domain.MaxSafeInteger, &row.Points)
	case column == "vip_level":
		return parseInteger(text, "", bulk.MaxVipLevel, &row.VipLevel)
	case column == "vip_days":
		return parseInteger(text, "", bulk.MaxVipDays, &row.VipDays)
	}
	return t.parseTimestamp(text, &row.VipExpiresAt)
}

func (t *table) parseUserID(text string) (domain.UserID, error) {
	id, isLiteral := spreadsheet.UnquoteLiteral(text)
	switch {
	case numericIDPattern.MatchString(id):
		return "", errors.New("was rewritten as a number, or prefixed with an apostrophe, by a spreadsheet: format the column as text, and fill it again from the source")
	case !isLiteral && roundedIDPattern.MatchString(id):
		return "", errors.New(`was probably rounded to 15 digits by a spreadsheet: format the column as text, and fill it again from the source. If it is exact, write it as ="ID" in the original file`)
	case labelPattern.MatchString(id):
		return "", errors.New("is a label, a separator or a spreadsheet's error value, not a user")
	}
	return domain.UserID(id), nil
}

func countNonBlank(cells []string) int {
	return len(slices.DeleteFunc(slices.Clone(cells), func(text string) bool { return trimCell(text) == "" }))
}

func trimCell(text string) string {
	return strings.TrimFunc(text, func(r rune) bool { return unicode.IsSpace(r) || r == '\u200B' || r == '\uFEFF' })
}
