package bulkfile

import (
	"cmp"
	"context"
	"fmt"
	"hash/crc32"
	"maps"
	"regexp"
	"slices"
	"strings"

	"perkwallet/domain"
	"perkwallet/domain/bulk"
	"perkwallet/domain/spreadsheet"
)

const maxColumns, maxIgnoredColumns, maxHeaderLine, maxEmptyTables, maxTitleRows, maxSummaryRows = 16_384, 200, 1 << 16, 1000, 20, 6

var (
	errTotalsRow = domain.NewInvalidError("row", `is a totals row, whose amounts are the sums of other rows, or is in the summary around one. If it is a user, write its user_id as ="ID"`)
	// userIDSuffixPattern matches a cell that ends in user_id, as where a header is appended to an unterminated line.
	userIDSuffixPattern = regexp.MustCompile(`(?i)user[\W_]*id[^\pL\pN]*([` + delimiters + `]|$)`)
	// amountPattern matches a number with an optional currency symbol or unit.
	amountPattern = regexp.MustCompile(`^[^\pL\d]{0,3}\d[\d\p{Z}.,'’]*(E\+\d+|\pL{0,8})$`)
)

// validator is the state of the first pass.
type validator struct {
	*File
	current       *table
	totals        totalsDetector
	titleRowCount int      // above the first header
	recentRows    []record // the last rows of current, up to maxTitleRows+1
}

func (f *File) validateRecords(ctx context.Context, maxRowCount int64) error {
	v := validator{File: f, totals: totalsDetector{file: f}}
	for r, err := range f.records {
		switch {
		case err != nil || ctx.Err() != nil:
			err = cmp.Or[error](err, domain.ErrUnavailable.WithCause(ctx.Err()))
		case r.isHeader:
			err = v.startTable(r)
		case v.current == nil && r.line > maxHeaderLine:
			err = errNoHeader
		case v.current == nil:
			v.titleRowCount++
		case f.RowCount == maxRowCount:
			err = domain.ErrTooLarge.WithMessagef("the file exceeds %d rows: `perkwallet bulk` sends more rows than one request takes", maxRowCount)
		default:
			err = v.addRow(r)
		}
		if err != nil {
			return err
		}
	}
	slices.Sort(f.idChecksums)
	if v.totals.finishTable(); v.current == nil {
		return errNoHeader
	} else if unused := slices.Sorted(maps.Values(f.columns.unusedOptions)); len(unused) > 0 {
		return domain.NewInvalidError("column", "%.70q names no column of the file", unused[0])
	}
	return nil
}

func (v *validator) addRow(r record) error {
	if v.isMalformedHeader(r) {
		return domain.NewInvalidError("header", "line %d looks like another header, but has no separate user_id cell: put each header on its own line, with a user_id column", r.line)
	}
	v.RowCount, v.recentRows = v.RowCount+1, append(v.recentRows[max(0, len(v.recentRows)-maxTitleRows):], r)
	id, isLiteral := spreadsheet.UnquoteLiteral(v.current.getCell(r, "user_id"))
	v.idChecksums = append(v.idChecksums, crc32.ChecksumIEEE([]byte(id)))
	v.totals.addRow(r.line, v.current.observeRow(r), !containsDigit(id) && !isLiteral && v.current.getCell(r, "vip_expires_at") == "")
	return v.current.rejectUnknownColumn(func(index int) bool {
		// A campaign ignores usernames, which can look like amounts.
		return index < len(r.cells) && amountPattern.MatchString(trimCell(r.cells[index])) && foldName(v.current.header.cells[index]) != "username"
	})
}

// isMalformedHeader detects a header that has no user_id, or that shares a line with a row.
// The rows below it would otherwise be read with the previous header's columns.
func (v *validator) isMalformedHeader(r record) bool {
	text := strings.Join(r.cells, ",")
	endsInUserID := strings.Contains(strings.ToLower(text), "user") && userIDSuffixPattern.MatchString(text)
	if containsDigit(text) && !endsInUserID || strings.HasPrefix(text, `="`) {
		return false
	}
	row, err := v.current.parseRow(r)
	names := strings.FieldsFunc(text, isDelimiter)
	return err != nil && endsInUserID || !containsDigit(text) && countNonBlank(names) > 1 && (countNonBlank(row.Cells) > 1 || len(r.cells) == 1) &&
		slices.ContainsFunc(names, func(name string) bool {
			return findSynonym(name) != "" && (err != nil || v.columns.targets[foldName(name)] != "")
		})
}

func (v *validator) startTable(header record) error {
	next, err := v.columns.newTable(header)
	switch previous := v.current; {
	case err != nil:
		return err
	case int64(len(v.tables)) > v.RowCount+maxEmptyTables:
		return domain.NewInvalidError("header", "the file has over %d headers with no row under them", maxEmptyTables)
	case previous != nil && len(next.indexes) == 1 && !maps.Equal(previous.indexes, next.indexes):
		return domain.NewInvalidError("header", "line %d looks like another header, but names no column except user_id", header.line)
	case len(v.recentRows) > 0 && len(v.recentRows) <= maxTitleRows && previous.mayBeTitle && !next.mayBeTitle:
		return domain.NewInvalidError("header", "line %d may be a title, or a header of the rows down to line %d: remove the title, or give those rows the same columns", previous.header.line, header.line-1)
	}
	// Rows directly above a later header are its title if they have one cell, or if the first header has as many above it.
	for index, r := range slices.Backward(v.recentRows) {
		if (countNonBlank(r.cells) > 1 || v.current.width == 1) && len(v.recentRows)-index > v.titleRowCount {
			break
		}
		v.rowErrors[r.line] = domain.NewInvalidError("row", "may be a title of the header on line %d: remove the titles, or send each table as a separate file", header.line)
	}
	for _, text := range header.cells {
		if name := fmt.Sprintf("%.70s", trimCell(text)); name != "" && v.columns.targets[foldName(text)] == "" && len(v.IgnoredColumns) < maxIgnoredColumns && !slices.Contains(v.IgnoredColumns, name) {
			v.IgnoredColumns = append(v.IgnoredColumns, name)
		}
	}
	v.totals.finishTable()
	next.workbook, v.tables[header.line], v.current, v.recentRows = v.workbook, next, next, nil
	return nil
}

// amountSum is the sum of some rows. If unknownCount rows have an unreadable amount, coins and points are lower bounds.
type amountSum struct{ coins, points, rowCount, labelCount, unknownCount float64 }

func (s amountSum) addScaled(factor float64, o amountSum) amountSum {
	return amountSum{s.coins + factor*o.coins, s.points + factor*o.points, s.rowCount + factor*o.rowCount, s.labelCount + factor*o.labelCount, s.unknownCount + factor*o.unknownCount}
}

// labelRow is a row whose user_id can be a label: it has no digit, and the row has no expiry.
type labelRow struct {
	line              int
	amounts, sumAbove amountSum
}

// totalsDetector finds summaries: consecutive label rows, of which one is the total of the rows above or below them.
type totalsDetector struct {
	file                          *File
	sum, tableStart, sectionStart amountSum  // the running sum, and its value at the last header and at the last summary
	firstRows, lastRows           []labelRow // the label rows at the table's start, and at its end so far
}

func (d *totalsDetector) addRow(line int, row amountSum, isLabel bool) {
	if row == (amountSum{}) {
		return
	} else if row.rowCount = 1; !isLabel {
		d.checkLastRows(false)
	} else {
		row.labelCount = 1
		d.lastRows = append(d.lastRows[max(0, len(d.lastRows)+1-maxSummaryRows):], labelRow{line, row, d.sum})
	}
	if d.sum = d.sum.addScaled(1, row); isLabel && d.lastRows[0].sumAbove == d.tableStart {
		d.firstRows, d.sectionStart = d.lastRows, d.sum
	}
}

func (d *totalsDetector) checkLastRows(isTableEnd bool) {
	for index, row := range d.lastRows {
		if slices.ContainsFunc([]amountSum{d.sectionStart, d.tableStart, {}}, func(start amountSum) bool {
			return d.rejectSummary(d.lastRows[index:], row.sumAbove.addScaled(-1, start), isTableEnd && index == len(d.lastRows)-1)
		}) { // A rejected row beside the total may be a user, whom a later total includes.
			d.sectionStart, d.sum = row.sumAbove, row.sumAbove.addScaled(float64(len(d.lastRows)-index-1), amountSum{rowCount: 1, unknownCount: 1})
			break
		}
	}
	d.lastRows = nil
}

func (d *totalsDetector) finishTable() {
	d.checkLastRows(true)
	for index, row := range d.firstRows {
		if below := d.sum.addScaled(-1, row.sumAbove).addScaled(-1, row.amounts); below.rowCount > 1 && d.rejectSummary(d.firstRows[:index+1], below, index == 0) {
			break
		}
	}
	d.tableStart, d.sectionStart, d.firstRows = d.sum, d.sum, nil
}

// rejectSummary fails rows if one of them, which may leave a column empty, equals sum. A user's amounts can do so by chance, so sum
// needs two readable rows, and at most half labels. A members table's edge row needs less, because a label would be registered.
func (d *totalsDetector) rejectSummary(rows []labelRow, sum amountSum, isEdgeRow bool) bool {
	isTestable := sum.rowCount-sum.unknownCount > 1 && 2*sum.labelCount <= sum.rowCount ||
		isEdgeRow && d.file.columns.kind == bulk.Members && (sum.rowCount-sum.unknownCount > 1 || sum.rowCount > 0 && sum.labelCount == 0)
	isEqual := func(a, total float64) bool {
		return a == 0 || a > total-0.005 && (a < total+0.005 || sum.unknownCount > 0)
	}
	isSummary := isTestable && slices.ContainsFunc(rows, func(r labelRow) bool {
		return r.amounts.unknownCount == 0 && isEqual(r.amounts.coins, sum.coins) && isEqual(r.amounts.points, sum.points)
	})
	for index := 0; isSummary && index < len(rows); index++ {
		d.file.rowErrors[rows[index].line] = errTotalsRow
	}
	return isSummary
}
