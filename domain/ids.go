package domain

import "regexp"

// The patterns of caller-supplied ids, as the API document states them.
const (
	AppCodePattern = `^[a-z][a-z0-9_]{0,31}$`
	NamePattern    = `^[!-.0-~]{1,64}$`
	// NameRule describes NamePattern.
	NameRule = "1 to 64 printable ASCII characters other than space and /"
	// IDPattern is that of user, command and event ids, which other systems generate.
	IDPattern = `^[!-.0-~]{1,255}$`
	// IDRule describes IDPattern.
	IDRule = "1 to 255 printable ASCII characters other than space and /"
)

var (
	appCodeRegexp = regexp.MustCompile(AppCodePattern)
	nameRegexp    = regexp.MustCompile(NamePattern)
	idRegexp      = regexp.MustCompile(IDPattern)
)

// AppCode names an app. Everything stored belongs to exactly one, and no behaviour depends on its value.
type AppCode string

// Validate reports a malformed code as a validation error of field.
func (c AppCode) Validate(field string) error {
	if !appCodeRegexp.MatchString(string(c)) {
		return NewInvalidError(field, "must be 1 to 32 lower-case letters, digits or _, starting with a letter")
	}
	return nil
}

// UserID names a user within an app. It is the identity provider's subject, so it is text.
type UserID string

// Validate reports a malformed id as a validation error of field.
func (id UserID) Validate(field string) error {
	if !idRegexp.MatchString(string(id)) {
		return NewInvalidError(field, "must be %s", IDRule)
	}
	return nil
}

// CommandID is an idempotency key: a command_id or an event_id.
type CommandID string

// ValidateName reports, as a validation error of field, a caller-chosen id that does not fit NamePattern.
func ValidateName(field, name string) error {
	if !nameRegexp.MatchString(name) {
		return NewInvalidError(field, "must be %s", NameRule)
	}
	return nil
}

// RowKey identifies one of a user's rows. A lookup by RowKey cannot find another user's row.
type RowKey[K comparable] struct {
	User UserID
	Key  K
}

// UserStatus says whether a user is registered.
type UserStatus int

// The user statuses.
const (
	UserUnknown UserStatus = iota
	UserRegistered
	UserDeleted
)
