package domain

import (
	"errors"
	"fmt"
	"strings"
	"time"
)

// ErrorKind is the class of an Error. Each adapter maps it to its own status codes, once.
type ErrorKind int

// The kinds of error.
const (
	KindInternal ErrorKind = iota
	KindInvalid
	KindUnauthenticated
	KindForbidden
	KindNotFound
	KindConflict
	KindTooLarge
	KindRateLimited
	KindUnavailable
)

// Error is an error that is safe to return to the caller: its message contains no secret and no other user's data.
// Two errors match under errors.Is if their codes are equal.
type Error struct {
	Kind       ErrorKind
	Code       string
	Message    string
	RetryAfter time.Duration
	cause      error
}

// Errors that are common to all subjects.
var (
	ErrInternal        = &Error{Kind: KindInternal, Code: "INTERNAL", Message: "internal error"}
	ErrInvalid         = &Error{Kind: KindInvalid, Code: "INVALID_ARGUMENT", Message: "invalid argument"}
	ErrUnauthenticated = &Error{Kind: KindUnauthenticated, Code: "UNAUTHENTICATED", Message: "missing or invalid credential"}
	ErrForbidden       = &Error{Kind: KindForbidden, Code: "FORBIDDEN", Message: "the credential lacks the required permission"}
	ErrUserDeleted     = &Error{Kind: KindForbidden, Code: "USER_DELETED", Message: "the user has been deleted"}
	ErrNotFound        = &Error{Kind: KindNotFound, Code: "NOT_FOUND", Message: "no such route"}
	ErrTooLarge        = &Error{Kind: KindTooLarge, Code: "PAYLOAD_TOO_LARGE", Message: "the request is too large"}
	ErrRateLimited     = &Error{Kind: KindRateLimited, Code: "RATE_LIMITED", Message: "too many requests", RetryAfter: time.Second}
	ErrUnavailable     = &Error{Kind: KindUnavailable, Code: "UNAVAILABLE", Message: "temporarily unavailable: retry the same request", RetryAfter: time.Second}

	ErrUserNotFound        = NewNotFoundError("user")
	ErrLimitExceeded       = NewConflictError("LIMIT_EXCEEDED", "a limit would be exceeded")
	ErrIdempotencyConflict = NewConflictError("IDEMPOTENCY_CONFLICT", "this id was already used for a different request")
)

// NewConflictError declares the error of a violated business rule.
func NewConflictError(code, message string) *Error {
	return &Error{Kind: KindConflict, Code: code, Message: message}
}

// NewNotFoundError declares the <ENTITY>_NOT_FOUND error of an entity such as "resource group".
func NewNotFoundError(entity string) *Error {
	code := strings.ToUpper(strings.ReplaceAll(entity, " ", "_")) + "_NOT_FOUND"
	return &Error{Kind: KindNotFound, Code: code, Message: "no such " + entity}
}

// NewInvalidError returns the validation error of one request field.
func NewInvalidError(field, format string, args ...any) *Error {
	return ErrInvalid.WithMessagef("%s: %s", field, fmt.Sprintf(format, args...))
}

// AsError returns the Error in err's chain. Any other failure becomes ErrInternal, so that its
// text reaches the log and not the caller.
func AsError(err error) *Error {
	if domainErr, ok := errors.AsType[*Error](err); ok {
		return domainErr
	}
	return ErrInternal.WithCause(err)
}

// WithMessagef returns the same error with a more specific message.
func (e *Error) WithMessagef(format string, args ...any) *Error {
	copied := *e
	copied.Message = fmt.Sprintf(format, args...)
	return &copied
}

// WithCause returns the same error with a cause, which is logged but never shown to the caller.
func (e *Error) WithCause(cause error) *Error {
	copied := *e
	copied.cause = cause
	return &copied
}

func (e *Error) Error() string {
	if e.cause != nil {
		return e.Code + ": " + e.Message + ": " + e.cause.Error()
	}
	return e.Code + ": " + e.Message
}

// Is matches errors by code.
func (e *Error) Is(target error) bool {
	other, ok := target.(*Error)
	return ok && other.Code == e.Code
}

func (e *Error) Unwrap() error { return e.cause }
