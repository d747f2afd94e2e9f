// Package bulk defines the rows, batches and reports of member imports and campaigns.
package bulk

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"perkwallet/domain"
)

// The limits of one request. A larger file is sent in chunks.
const (
	MaxRows  = 10_000
	MaxBytes = 8 << 20
)

// Kind selects the operation that a file's rows perform.
type Kind string

// The kinds of file.
const (
	Members Kind = "members"
	Grants  Kind = "grants"
)

// Columns returns the column names that a file of this kind may have. The first is user_id.
func (k Kind) Columns() []string {
	if k == Members {
		return []string{"user_id", "username", "coins", "points", "vip_level", "vip_expires_at"}
	}
	return []string{"user_id", "coins", "points", "vip_level", "vip_days"}
}

// Row is one user's record in a file. A zero field grants nothing.
// Its JSON is part of stored idempotency fingerprints, so the JSON names must not change.
type Row struct {
	Line int `json:"-"`
	// Cells is the row's text in the order of Kind.Columns: canonical if the cell is valid, otherwise as in the file.
	Cells []string `json:"-"`

	UserID       domain.UserID `json:"user_id"`
	Username     string        `json:"username"`
	Coins        domain.Amount `json:"coins"`
	Points       domain.Amount `json:"points"`
	VipLevel     int           `json:"vip_level"`
	VipExpiresAt domain.Millis `json:"vip_expires_at"`
	VipDays      int           `json:"vip_days"`
}

// GetVipDuration returns the duration of a campaign's VIP, or zero for the level's own duration.
func (r Row) GetVipDuration() domain.Duration { return domain.Duration(r.VipDays) * domain.OneDay }

// The limits of a row's fields.
const (
	MaxUsernameLength = 30
	MaxVipLevel       = 100
	MaxVipDays        = int(domain.MaxDuration / domain.OneDay)
)

// Validate checks the rules of a row whose cells have been parsed.
func (r Row) Validate(kind Kind) error {
	hasCell := func(column string) bool {
		index := slices.Index(kind.Columns(), column)
		return index >= 0 && r.Cells[index] != ""
	}
	switch {
	case r.UserID == "":
		return domain.NewInvalidError("user_id", "is empty")
	case r.UserID.Validate("user_id") != nil:
		return domain.NewInvalidError("user_id", "%.70q must be %s", r.UserID, domain.IDRule)
	case utf8.RuneCountInString(r.Username) > MaxUsernameLength:
		return domain.NewInvalidError("username", "%.70q is longer than %d characters", r.Username, MaxUsernameLength)
	case strings.ContainsFunc(r.Username, unicode.IsControl) || strings.ContainsAny(r.Username, "\uFFFD\uFEFF"):
		return domain.NewInvalidError("username", "%q contains a line break, another control character or U+FFFD", r.Username)
	case r.VipDays > 0 && r.VipLevel == 0, r.VipExpiresAt > 0 && !hasCell("vip_level"):
		return domain.NewInvalidError("vip_level", "is missing, and the row has a VIP duration or expiry")
	case r.VipLevel > 0 && kind == Members && r.VipExpiresAt == 0:
		return domain.NewInvalidError("vip_expires_at", "is needed with vip_level")
	case r.VipLevel > 0 && r.VipDays == 0 && hasCell("vip_days"):
		return domain.NewInvalidError("vip_days", "must be at least 1, or empty for the level's own duration")
	case kind == Grants && SumRows(r) == Totals{}:
		return domain.NewInvalidError("coins", "the row gives nothing: it needs coins, points or vip_level")
	}
	return nil
}

// Chunk is a range of a file's rows, split into valid rows and validation failures.
type Chunk struct {
	Rows   []Row
	Failed []Failure
	// IgnoredColumns names the columns of the whole file that are not read.
	IgnoredColumns []string
}

// AddRow appends row to Rows, or to Failed if err is not nil.
func (c *Chunk) AddRow(row Row, err error) {
	if err == nil {
		c.Rows = append(c.Rows, row)
	} else {
		c.Failed = append(c.Failed, NewFailure(row, err))
	}
}

// CountRows returns the number of valid and failed rows.
func (c Chunk) CountRows() int { return len(c.Rows) + len(c.Failed) }
