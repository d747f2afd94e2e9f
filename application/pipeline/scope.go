package pipeline

import "perkwallet/domain"

// Scope identifies the caller of a command or query, and how it runs.
type Scope struct {
	domain.RequestContext
	// Key makes a command idempotent. The zero Key is for commands that are so by nature.
	Key Key
	// AllowedUserStatuses lists the users it may be about besides registered ones.
	AllowedUserStatuses UserStatusSet
	// ExclusiveTx gives a command a transaction of its own. It is for writes that change rows in bulk,
	// which later commands of the same group would not see.
	ExclusiveTx bool
	// Bytes is the size of any large text it carries, which counts against queue and group limits.
	Bytes int
}

// UserStatusSet is a set of exceptions to "the user is registered and not deleted".
type UserStatusSet int

// The exceptions. The first two never apply to users acting for themselves: an unknown one has to
// be registered first, and a deleted one can do nothing.
const (
	DeletedUser UserStatusSet = 1 << iota
	UnknownUser
	// NewUser allows an unknown user in order to register them.
	NewUser

	AnyUser = DeletedUser | UnknownUser
)

// needsUserStatus is false when checkUserStatus would pass for any status, which saves a query a lookup.
func (s Scope) needsUserStatus() bool {
	return s.User != "" && (s.IsUser() || s.AllowedUserStatuses&AnyUser != AnyUser)
}

func (s Scope) checkUserStatus(status domain.UserStatus) error {
	allowed := s.AllowedUserStatuses
	if s.IsUser() {
		allowed &= NewUser
	}
	switch {
	case status == domain.UserUnknown && allowed&(UnknownUser|NewUser) == 0:
		return domain.ErrUserNotFound
	case status == domain.UserDeleted && allowed&DeletedUser == 0:
		return domain.ErrUserDeleted
	}
	return nil
}
