package membership

import (
	"context"

	"perkwallet/domain"
	"perkwallet/domain/audit"
	"perkwallet/domain/vip"
	"perkwallet/ports"
	"perkwallet/ports/paging"
)

// ManagerStatus says whether a user is a manager.
type ManagerStatus struct {
	UserID  domain.UserID `json:"user_id"`
	Manager bool          `json:"manager"`
}

// AddManager authorizes caller.User to use the manager center.
func (s *Grants) AddManager(ctx context.Context, caller domain.RequestContext) (ManagerStatus, error) {
	return s.setManager(ctx, caller, true)
}

// RemoveManager revokes that authorization.
func (s *Grants) RemoveManager(ctx context.Context, caller domain.RequestContext) (ManagerStatus, error) {
	return s.setManager(ctx, caller, false)
}

func (s *Grants) setManager(ctx context.Context, caller domain.RequestContext, isManager bool) (ManagerStatus, error) {
	after := ManagerStatus{UserID: caller.User, Manager: isManager}
	return after, s.pipeline.RunConfigTx(ctx, caller.App, func(ctx context.Context, tx ports.Tx) error {
		var userStatus domain.UserStatus
		tx.LoadUsers([]domain.UserID{caller.User}, func(user ports.UserLock) { userStatus = user.Status })
		managers, err := s.managers.Read(ctx, tx)
		_, wasManager := managers[caller.User]
		switch {
		case err != nil:
			return err
		case userStatus == domain.UserUnknown:
			return domain.ErrUserNotFound
		case wasManager == isManager:
			return nil
		case !isManager:
			s.store.RemoveManager(tx, caller.User)
		case userStatus == domain.UserDeleted:
			return domain.ErrUserDeleted
		case len(managers) >= vip.MaxManagers:
			return domain.ErrLimitExceeded.WithMessagef("an app has at most %d managers", vip.MaxManagers)
		default:
			s.store.SaveManager(tx, vip.Manager{UserID: caller.User, CreatedAtMs: s.pipeline.Now()})
		}
		before := ManagerStatus{UserID: caller.User, Manager: wasManager}
		s.audit.RecordInBatch(tx, caller, audit.Change{Action: "manager.set", Target: string(caller.User), Before: before, After: after})
		return nil
	})
}

// ListManagers returns a page of the app's managers.
func (s *Grants) ListManagers(ctx context.Context, caller domain.RequestContext, page paging.PageRequest) (paging.Page[vip.Manager], error) {
	return s.pipeline.ListForApp(ctx, caller, page, s.store.ListManagers)
}
