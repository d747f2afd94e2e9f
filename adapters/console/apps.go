package console

import (
	"strings"

	"perkwallet/application/pipeline"
	"perkwallet/application/tenant"
	"perkwallet/domain"
	"perkwallet/domain/app"
	"perkwallet/domain/vip"
)

func newAppsPage() *page {
	return &page{
		name: "apps", Title: "Apps", Description: "Each app has its own users, money, program and keys.", permission: domain.RootOnly,
		loadData: func(req *pageRequest) (any, error) { return req.loadListPage(req.Caller, req.services.Apps.ListApps) },
		actions: map[string]*action{
			"create": {Title: "Create an app", successMessage: "The app has been created.", loadFields: loadNewAppFields, run: createApp},
			"edit":   {Title: "Edit an app", shortTitle: "Settings", successMessage: "The settings have been saved.", loadFields: loadAppFields, run: editApp},
		},
	}
}

func loadNewAppFields(*pageRequest) ([]field, error) {
	return append([]field{
		{Name: "app_code", Label: "App code", Hint: "Lower-case letters, digits and _. It cannot change.", Required: true},
		{Name: "preset", Label: "VIP preset", Value: string(vip.TieredPrivilegeV1), Options: []option{
			{Value: string(vip.TieredPrivilegeV1), Label: "Nine levels with benefits and trial cards"},
			{Value: string(vip.LegacyTimed), Label: "Ten timed levels"},
			{Value: "none", Label: "No VIP for now"},
		}},
	}, buildAppFields(app.App{})...), nil
}

func loadAppFields(req *pageRequest) ([]field, error) {
	current, err := req.services.Apps.GetApp(req, domain.AppCode(req.getItemParam()))
	return buildAppFields(current), err
}

func buildAppFields(a app.App) []field {
	return []field{
		{Name: "name", Label: "Name", Value: a.Name, Required: true, IsHalfWidth: true},
		{Name: "welcome_points", Label: "Welcome points", Kind: kindInteger, Value: formatText(a.WelcomePoints), Required: true, IsHalfWidth: true},
		{Name: "auth.hs256_secret", Label: "Shared secret of users' tokens", Kind: kindSecret, Value: digestSecret(a.Secret), Hint: "At least 32 bytes, and never shown again. Left empty, it stays as it is."},
		{Name: "auth.jwks_url", Label: "Or the identity provider's JWKS URL", Value: a.JwksURL, isClearable: true},
		{Name: "auth.issuer", Label: "Issuer", Value: a.Issuer, IsHalfWidth: true, isClearable: true},
		{Name: "auth.audience", Label: "Audience", Value: a.Audience, IsHalfWidth: true, isClearable: true},
		{Name: "auth.allow_anonymous", Label: "Admit anonymous users", Kind: kindCheckbox, Value: formatCheckbox(a.AllowAnonymous)},
		{Name: "profile_writes", Label: "Who changes names and avatars", Value: string(a.ProfileWrites), Options: []option{
			{Value: string(app.UserWrites), Label: "Users themselves"}, {Value: string(app.BackendWrites), Label: "Only the app's backend"},
		}},
		{Name: "cors_origins", Label: "Web origins", Kind: kindStringList, Value: strings.Join(a.CorsOrigins, " "), Hint: "Sites that may call the user API, with spaces between.", isClearable: true},
	}
}

// createApp rejects an app_code that exists, because the use case would change that app's settings.
func createApp(req *pageRequest) error {
	code := domain.AppCode(strings.TrimSpace(req.form.Get("app_code")))
	return putApp(req, code, func(app.App) error { return domain.NewInvalidError("app_code", "%s already exists", code) })
}

func editApp(req *pageRequest) error {
	return putApp(req, domain.AppCode(req.getItemParam()), req.buildPrecondition(buildAppFields))
}

func putApp(req *pageRequest, code domain.AppCode, precondition pipeline.Precondition[app.App]) error {
	caller := req.Caller
	caller.App = code
	settings, err := req.decodeForm[tenant.AppSettings]()
	if err == nil {
		_, err = req.services.Apps.PutAppIf(req, caller, settings, precondition)
	}
	return err
}
