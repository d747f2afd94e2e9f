package bulkfile

import (
	"archive/zip"
	"bufio"
	"cmp"
	"errors"
	"io"
	"iter"
	"regexp"
	"strings"

	"github.com/xuri/excelize/v2"

	"perkwallet/domain"
)

const zipSignature, oleSignature = "PK\x03\x04", "\xD0\xCF\x11\xE0"

// uncalculatedPattern matches a formula cell with no stored result, which excelize would read as empty.
var uncalculatedPattern = regexp.MustCompile(`</f></c>|<c(?: [rs]="\w+"| t="n")*><f[^<]*(?:</f>)?(?:<v ?/>|<v></v>)</c>`)

type workbook struct {
	*excelize.File
	isDate1904 bool
	// remainingCells bounds the time of all passes. It counts empty rows and cells, which occupy no bytes.
	remainingCells int64
}

func newWorkbookError(cause error) error {
	return domain.NewInvalidError("file", `is not a readable .xlsx workbook (%.200v): save it as .xlsx or "CSV UTF-8"`, cause)
}

// openWorkbook selects the one visible worksheet that has a header.
func (f *File) openWorkbook(content *io.SectionReader, limits Limits) error {
	// excelize adds each part's declared size to the total before it decompresses the part.
	file, err := excelize.OpenReader(content, excelize.Options{UnzipSizeLimit: limits.unpackedBytes, UnzipXMLSizeLimit: limits.inMemoryBytes})
	if err != nil && strings.Contains(err.Error(), "unzip size exceeds") {
		return domain.ErrTooLarge.WithMessagef(`the workbook unpacks to more than %d MiB: save the sheet as "CSV UTF-8"`, limits.unpackedBytes>>20)
	} else if err != nil {
		return newWorkbookError(err)
	}
	properties, _ := file.GetWorkbookProps()
	f.Close, f.workbook = file.Close, &workbook{File: file, isDate1904: domain.ValueOrZero(properties.Date1904), remainingCells: limits.unpackedBytes}
	f.workbook.removeNumberFormats()
	archive, _ := zip.NewReader(content, content.Size()) // excelize has validated it.
	for _, part := range domain.ValueOrZero(archive).File {
		if xml, err := part.Open(); err == nil && strings.Contains(part.Name, "worksheets/") && uncalculatedPattern.MatchReader(bufio.NewReader(xml)) {
			return domain.NewInvalidError("file", "has a formula with no stored result: open the workbook in a spreadsheet application, and save it again")
		}
	}
	var sheets []string
	for _, sheet := range file.GetSheetList() {
		isVisible, _ := file.GetSheetVisible(sheet)
		for r, err := range f.workbook.readRecords(sheet, f.columns) {
			if isVisible && (r.isHeader || err != nil) { // The first pass reports err.
				sheets, f.records = append(sheets, sheet), f.workbook.readRecords(sheet, f.columns)
			}
			if !isVisible || r.isHeader || r.line > maxHeaderLine {
				break
			}
		}
	}
	if len(sheets) > 1 {
		return domain.NewInvalidError("file", "the sheets %.40q and %.40q both have a user_id column, or one is unreadable: hide or delete all but one", sheets[0], sheets[1])
	}
	return nil
}

// removeNumberFormats makes cells read as their stored values, since a format can round an amount or
// abbreviate a date. A format such as 00000 stays, because its padding is part of an id.
func (w *workbook) removeNumberFormats() {
	styles, isZeroPadded := domain.ValueOrZero(w.Styles).CellXfs, map[int]bool{}
	for _, format := range domain.ValueOrZero(domain.ValueOrZero(w.Styles).NumFmts).NumFmt {
		isZeroPadded[format.NumFmtID] = len(format.FormatCode) > 1 && strings.Trim(format.FormatCode, "0") == ""
	}
	for index, style := range domain.ValueOrZero(styles).Xf {
		if !isZeroPadded[domain.ValueOrZero(style.NumFmtID)] {
			styles.Xf[index].NumFmtID = new(-1) // excelize does not format a value whose format is unknown.
		}
	}
}

func (w *workbook) readRecords(sheet string, columns columnMapping) iter.Seq2[record, error] {
	return func(yield func(record, error) bool) {
		rows, err := w.Rows(sheet)
		rows = cmp.Or(rows, &excelize.Rows{})
		defer func() { _ = rows.Close() }()
		for r, hasHeader := (record{line: 1}), false; err == nil && rows.Next(); r.line++ {
			r.cells, err = rows.Columns()
			r.isHeader = columns.isHeader(r.cells, !hasHeader)
			hasHeader = hasHeader || r.isHeader
			if w.remainingCells -= int64(len(r.cells)) + 1; w.remainingCells < 0 {
				err = errors.New("too many empty cells")
			} else if err == nil && countNonBlank(r.cells) > 0 && !yield(r, nil) {
				return
			}
		}
		if err = cmp.Or(err, rows.Error()); err != nil {
			yield(record{}, newWorkbookError(err))
		}
	}
}
