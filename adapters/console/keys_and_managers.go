package console

import (
	"context"
	"strings"

	"perkwallet/application/membership"
	"perkwallet/application/tenant"
	"perkwallet/domain"
)

func newKeysPage() *page {
	return &page{
		name: "keys", Title: "Keys", Description: "Credentials for the app's backends and operators. Give each person their own, so that the audit log can name them.",
		loadData: func(req *pageRequest) (any, error) { return req.loadListPage(req.Caller, req.services.Keys.ListKeys) },
		actions: map[string]*action{
			"create": {Title: "Make a key", createsItem: true, run: createKey, loadFields: newStaticFieldLoader(
				field{Name: "name", Label: "Name", Hint: "Whose it is, or which service uses it.", Required: true},
				field{Name: "role", Label: "Role", Options: []option{
					{Value: string(domain.RoleViewer), Label: "Viewer: reads, and changes nothing"},
					{Value: string(domain.RoleService), Label: "Service: a backend, with no console"},
					{Value: string(domain.RoleAdmin), Label: "Admin: everything in this app"},
				}})},
			"revoke": {
				Title: "Revoke the key", shortTitle: "Revoke", Description: "It stops working everywhere within a second, and cannot be brought back.",
				successMessage: "The key has been revoked.", IsDestructive: true,
				run: func(req *pageRequest) error { return req.executeWithItemID(req.Caller, req.services.Keys.RevokeKey) },
			},
		},
	}
}

func createKey(req *pageRequest) error {
	request, err := req.decodeForm[tenant.KeyRequest]()
	if err != nil {
		return err
	}
	key, err := req.services.Keys.IssueKey(req, req.Caller, request)
	if err == nil {
		req.ActionResult = key.Text
	}
	return err
}

func newManagersPage() *page {
	return &page{
		name: "managers", MenuGroup: "Operations", Title: "Managers", Description: "Users who may give VIP to others from inside the app.",
		loadData: func(req *pageRequest) (any, error) {
			return req.loadListPage(req.Caller, req.services.Grants.ListManagers)
		},
		actions: map[string]*action{
			"appoint": {
				Title: "Appoint a manager", successMessage: "The manager has been appointed.",
				loadFields: newStaticFieldLoader(field{Name: "user_id", Label: "User ID", Required: true}),
				run: func(req *pageRequest) error {
					return setManager(req, req.form.Get("user_id"), req.services.Grants.AddManager)
				},
			},
			"dismiss": {
				Title: "Dismiss the manager", shortTitle: "Dismiss", Description: "What they have given stays.", successMessage: "The manager has been dismissed.", IsDestructive: true,
				run: func(req *pageRequest) error {
					return setManager(req, req.getItemParam(), req.services.Grants.RemoveManager)
				},
			},
		},
	}
}

func setManager(req *pageRequest, id string, set func(context.Context, domain.RequestContext) (membership.ManagerStatus, error)) error {
	user := domain.UserID(strings.TrimSpace(id))
	err := user.Validate("user_id")
	if err == nil {
		_, err = set(req, req.Caller.ForUser(user))
	}
	return err
}
