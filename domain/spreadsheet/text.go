// Package spreadsheet escapes the cells of CSV exports, so that a spreadsheet application neither
// evaluates text as a formula nor converts it to a number or a date.
package spreadsheet

import (
	"regexp"
	"strings"
)

// ByteOrderMark starts every export. Without it, Excel decodes the file with the system's code page.
const ByteOrderMark = "\uFEFF"

// cellStart also matches inside the text, where an application that expects another delimiter starts a cell.
const cellStart = `((?:^|[;\t\r\n])[\s\v\p{Z}"]*)`

var (
	formulaPattern        = regexp.MustCompile(cellStart + `('*[-=+@＝＋－＠])`)
	escapedFormulaPattern = regexp.MustCompile(cellStart + `'('*[-=+@＝＋－＠])`)
	// convertiblePattern matches numbers, dates, times and booleans.
	convertiblePattern = regexp.MustCompile(`(?i)^(true|false|[ $€£¥(.]*\d[-+\d .,:/%e)]*([ap]m)?|[-\d ]*(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}[-\d ,/]*\d)$`)
	// shortIntegerPattern matches the integers that the General format displays unchanged.
	shortIntegerPattern = regexp.MustCompile(`^(0|[1-9]\d{0,10})$`)
)

// maxLiteralLength is Excel's limit on a string literal in a formula.
const maxLiteralLength = 255

// EscapeText returns text as a cell that a spreadsheet displays as text.
func EscapeText(text string) string {
	if len(text) <= maxLiteralLength && convertiblePattern.MatchString(text) && !shortIntegerPattern.MatchString(text) {
		return QuoteLiteral(text)
	}
	return formulaPattern.ReplaceAllString(text, "$1'$2")
}

// UnescapeText is the inverse of EscapeText.
func UnescapeText(cell string) string {
	if text, isLiteral := UnquoteLiteral(cell); isLiteral {
		return text
	}
	return escapedFormulaPattern.ReplaceAllString(cell, "$1$2")
}

// QuoteLiteral returns ="text". It does not escape quotation marks in text.
func QuoteLiteral(text string) string { return `="` + text + `"` }

// UnquoteLiteral returns the text inside ="text", or else the cell unchanged.
func UnquoteLiteral(cell string) (text string, isLiteral bool) {
	if len(cell) < len(`=""`) || !strings.HasPrefix(cell, `="`) || !strings.HasSuffix(cell, `"`) {
		return cell, false
	}
	return cell[2 : len(cell)-1], true
}
