package bulk

import (
	"fmt"
	"slices"
	"strconv"

	"perkwallet/domain"
	"perkwallet/domain/spreadsheet"
)

// ErrDuplicateUser reports a row whose user_id is on an earlier row.
var ErrDuplicateUser = domain.NewConflictError("DUPLICATE_USER", "the user is listed twice")

// Report is the result of applying a file's rows, or of a dry run.
type Report struct {
	BatchID        domain.CommandID `json:"batch_id" doc:"The batch's name, in the letter case of its first run."`
	Applied        int              `json:"applied"`
	Replayed       int              `json:"replayed" doc:"Rows that this batch had applied before."`
	Failed         []Failure        `json:"failed"`
	Totals         Totals           `json:"totals" doc:"What the applied rows give."`
	IgnoredColumns []string         `json:"ignored_columns" doc:"The header's names that are not read."`
}

// Totals is the sum of what rows grant. Each amount saturates at domain.MaxSafeInteger.
type Totals struct {
	Coins  domain.Amount `json:"coins"`
	Points domain.Amount `json:"points"`
	Vip    int           `json:"vip" doc:"Memberships and trial cards."`
}

// SumRows returns the totals of rows.
func SumRows(rows ...Row) (totals Totals) {
	for _, row := range rows {
		totals.Add(Totals{Coins: row.Coins, Points: row.Points, Vip: min(1, row.VipLevel)})
	}
	return totals
}

// Add adds other to t.
func (t *Totals) Add(other Totals) {
	t.Coins, t.Points, t.Vip = min(t.Coins+other.Coins, domain.MaxSafeInteger), min(t.Points+other.Points, domain.MaxSafeInteger), t.Vip+other.Vip
}

// Failure is a row that was not applied.
type Failure struct {
	Line    int    `json:"line" doc:"The line of a CSV file or the row of a worksheet, from 1."`
	UserID  string `json:"user_id"`
	Code    string `json:"code"`
	Message string `json:"message"`
	// Cells is the row's Row.Cells.
	Cells []string `json:"-"`
}

// NewFailure reports that row failed with err.
func NewFailure(row Row, err error) Failure {
	cause := domain.AsError(err)
	return Failure{Line: row.Line, UserID: fmt.Sprintf("%.255s", row.Cells[0]), Code: cause.Code, Message: cause.Message, Cells: row.Cells}
}

// SortFailures sorts failures by line, in place, and returns them.
func SortFailures(failures []Failure) []Failure {
	slices.SortFunc(failures, func(a, b Failure) int { return a.Line - b.Line })
	return failures
}

// FailureColumns are the first columns of a failures file. The kind's other columns follow, so the file is valid input.
var FailureColumns = []string{"line", "user_id", "code", "message"}

// FormatFailureHeader returns the first CSV record of a failures file.
func FormatFailureHeader(kind Kind) []string {
	header := slices.Concat(FailureColumns, kind.Columns()[1:])
	header[0] = spreadsheet.ByteOrderMark + header[0]
	return header
}

// FormatFailures returns the CSV records of failures, escaped for a spreadsheet.
func FormatFailures(failures []Failure) (records [][]string) {
	for _, failure := range failures {
		record := slices.Concat([]string{strconv.Itoa(failure.Line), failure.Cells[0], failure.Code, failure.Message}, failure.Cells[1:])
		for index, text := range record {
			record[index] = spreadsheet.EscapeText(text)
		}
		records = append(records, record)
	}
	return records
}
