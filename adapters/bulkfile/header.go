package bulkfile

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"perkwallet/domain"
	"perkwallet/domain/bulk"
	"perkwallet/ports"
)

var (
	errNoHeader = domain.NewInvalidError("user_id", "no row near the top of the file names this column: rename the column of ids to user_id, or pass --column THEIRS=user_id (HTTP: column=THEIRS=user_id)")
	// synonymPattern matches misspelt and translated names. Ignoring such a column would apply every row without its values.
	synonymPattern = regexp.MustCompile(`^(?:.*(?P<points>point|积分|積分|点数|點數)|.*(?P<vip_expires_at>expir|到期|过期|過期)|.*(?P<vip_days>days|duration|天数|天數)` +
		`|.*(?P<vip_level>level|tier|^vip$|等级|等級)|.*(?P<coins>coin|金币|金幣|balance|amount|credits?$|余额|餘額|金额|金額))`)
)

// columnMapping resolves a file's column names. Its maps are keyed by folded name.
type columnMapping struct {
	kind          bulk.Kind
	targets       map[string]string // one of kind's columns, or "" if an option ignores the column
	unusedOptions map[string]string // the THEIRS=OURS options that have matched no column yet
}

func newColumnMapping(options ports.BulkFileOptions) (columnMapping, error) {
	m := columnMapping{kind: options.Kind, targets: map[string]string{}, unusedOptions: map[string]string{}}
	for _, column := range m.kind.Columns() {
		m.targets[foldName(column)] = column
	}
	for _, option := range options.Columns {
		index := strings.LastIndex(option, "=")
		name, target := foldName(option[:max(index, 0)]), option[index+1:]
		if name == "" || m.unusedOptions[name] != "" || target != "" && !slices.Contains(m.kind.Columns(), target) {
			return m, domain.NewInvalidError("column", "%.70q must be THEIRS=OURS, once for each THEIRS, where OURS is empty or one of %s", option, strings.Join(m.kind.Columns(), ", "))
		}
		m.targets[name], m.unusedOptions[name] = target, option
	}
	return m, nil
}

// foldName reduces a column name to lower-case letters and digits, if it has any, so that "User ID" matches user_id.
func foldName(name string) string {
	words := strings.FieldsFunc(norm.NFKC.String(name), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return cmp.Or(strings.ToLower(strings.Join(words, "")), trimCell(name))
}

// findSynonym returns the column that name probably stands for, or "".
func findSynonym(name string) string {
	groups := synonymPattern.FindStringSubmatch(foldName(name))
	return synonymPattern.SubexpNames()[1+slices.IndexFunc(groups[min(1, len(groups)):], func(group string) bool { return group != "" })]
}

// isHeader reports whether cells name user_id. With no other known column, "User ID:" is a label in a title.
// Below the first header, a record with a number or an ="id" is a row, whatever its other cells are.
func (m columnMapping) isHeader(cells []string, isFirst bool) bool {
	if !isFirst && slices.ContainsFunc(cells, func(text string) bool { return isDigits(text) || strings.HasPrefix(text, `="`) }) {
		return false
	}
	known := slices.DeleteFunc(slices.Clone(cells), func(name string) bool { return m.targets[foldName(name)] == "" })
	return slices.ContainsFunc(known, func(name string) bool {
		return m.targets[foldName(name)] == "user_id" && (len(known) > 1 || !strings.ContainsAny(name, ":："))
	})
}

func (m columnMapping) newTable(header record) (*table, error) {
	if len(header.cells) > maxColumns {
		return nil, domain.NewInvalidError("header", "line %d has more than %d columns", header.line, maxColumns)
	}
	t := &table{kind: m.kind, header: header, indexes: map[string]int{}, groupSeparators: map[string]string{}}
	t.isFailuresFile = slices.Equal(header.cells[:min(len(header.cells), len(bulk.FailureColumns))], bulk.FailureColumns)
	for index, name := range header.cells {
		column, isMapped := m.targets[foldName(name)]
		if delete(m.unusedOptions, foldName(name)); trimCell(name) == "" {
			continue
		} else if t.width = index + 1; t.hasColumn(column) {
			return nil, domain.NewInvalidError(column, "line %d names this column twice", header.line)
		} else if column != "" {
			t.indexes[column] = index
		} else if !isMapped && (!t.isFailuresFile || index >= len(bulk.FailureColumns)) {
			t.unknownIndexes = append(t.unknownIndexes, index)
		}
	}
	t.mayBeTitle = len(t.indexes) == 1 || strings.ContainsAny(header.cells[t.indexes["user_id"]], ":：")
	if t.isFailuresFile && len(t.indexes) == 1 {
		return nil, domain.NewInvalidError("header", "line %d starts a report of failed rows that has none of their values: correct the original file, and send that again", header.line)
	}
	return t, t.rejectUnknownColumn(func(index int) bool {
		column := findSynonym(header.cells[index])
		return column != "" && !t.hasColumn(column)
	})
}

// rejectUnknownColumn returns an error that names the first unknown column for which containsValues is true.
func (t *table) rejectUnknownColumn(containsValues func(index int) bool) error {
	if position := slices.IndexFunc(t.unknownIndexes, containsValues); position >= 0 {
		return domain.NewInvalidError("header", `line %d has the column %.70[2]q, whose values would not be applied: remove it, or rename it to one of %[3]s; or pass --column "%.70[2]s=OURS" (HTTP: column=), with OURS empty to ignore it`,
			t.header.line, trimCell(t.header.cells[t.unknownIndexes[position]]), strings.Join(t.kind.Columns(), ", "))
	}
	return nil
}
