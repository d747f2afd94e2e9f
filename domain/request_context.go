package domain

import "slices"

// Role is what a credential may do.
type Role string

// The roles. A key has RoleViewer, RoleService or RoleAdmin.
const (
	RoleUser    Role = "user"    // an app's user, acting for themselves
	RoleManager Role = "manager" // an app's user, acting for another through the manager center
	RoleViewer  Role = "viewer"
	RoleService Role = "service"
	RoleAdmin   Role = "admin"
	RoleRoot    Role = "root"
	RoleSystem  Role = "system" // the service's own jobs
)

// RequestContext identifies a request's caller, app and subject user. An adapter builds it from a verified
// credential, and every use case takes one.
type RequestContext struct {
	App AppCode
	// User is the request's subject, or empty for an app-wide request.
	User UserID
	Role Role
	// OperatorID is the id of the key that acts, "root", or a manager's user id.
	OperatorID string
	RequestID  string
}

// NewSystemContext returns the context of the service's own jobs.
func NewSystemContext(app AppCode) RequestContext { return RequestContext{App: app, Role: RoleSystem} }

// ForUser returns a copy whose User is user.
func (c RequestContext) ForUser(user UserID) RequestContext {
	c.User = user
	return c
}

// IsUser reports whether the user is acting for themselves.
func (c RequestContext) IsUser() bool { return c.Role == RoleUser }

// Permission is the set of roles that may do something.
type Permission []Role

// The permissions of keys.
var (
	BackendRead  = Permission{RoleViewer, RoleService, RoleAdmin, RoleRoot}
	BackendWrite = Permission{RoleService, RoleAdmin, RoleRoot}
	AdminRead    = Permission{RoleViewer, RoleAdmin, RoleRoot}
	AdminWrite   = Permission{RoleAdmin, RoleRoot}
	RootOnly     = Permission{RoleRoot}
)

// RequirePermission rejects a caller whose role is not in permission.
func (c RequestContext) RequirePermission(permission Permission) error {
	if !slices.Contains(permission, c.Role) {
		return ErrForbidden.WithMessagef("the key's role is %s, and one of %v is required", c.Role, permission)
	}
	return nil
}
