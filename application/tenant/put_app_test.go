package tenant_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"perkwallet/application/applicationtest"
	"perkwallet/application/tenant"
	"perkwallet/domain"
	"perkwallet/domain/app"
)

func TestPutApp(t *testing.T) {
	secret := strings.Repeat("s", 32)
	auth := &tenant.AuthSettings{Hs256Secret: &secret}
	for name, test := range map[string]struct {
		appCode                                 domain.AppCode
		settings                                tenant.AppSettings
		preconditionErr, commitErr, expectedErr error
		expectedName                            string
	}{
		"create":              {appCode: "other", settings: tenant.AppSettings{Name: "Other", Auth: auth}, expectedName: "Other"},
		"create without name": {appCode: "other", settings: tenant.AppSettings{Auth: auth}, expectedErr: domain.ErrInvalid},
		"create without auth": {appCode: "other", settings: tenant.AppSettings{Name: "Other"}, expectedErr: domain.ErrInvalid},
		"omitted name":        {appCode: applicationtest.App, settings: tenant.AppSettings{Auth: auth}, expectedName: "Test"},
		"omitted auth":        {appCode: applicationtest.App, settings: tenant.AppSettings{Name: "New"}, expectedName: "New"},
		"failed precondition": {appCode: applicationtest.App, settings: tenant.AppSettings{Name: "New"}, preconditionErr: domain.ErrForbidden, expectedErr: domain.ErrForbidden, expectedName: "Test"},
		"commit fails":        {appCode: applicationtest.App, settings: tenant.AppSettings{Name: "New"}, commitErr: errConnectionLost, expectedErr: domain.ErrUnavailable, expectedName: "Test"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.FailCommits(test.commitErr)
			root := domain.RequestContext{App: test.appCode, Role: domain.RoleRoot}
			_, err := f.Apps.PutAppIf(t.Context(), root, test.settings, func(app.App) error { return test.preconditionErr })
			require.ErrorIs(t, err, test.expectedErr)
			require.Equal(t, test.expectedName, f.Tables.Apps.Get(test.appCode).Name)
			require.Equal(t, err == nil, len(f.ListAuditActions()) == 1)
			require.NotContains(t, string(domain.EncodeJSON(f.Tables.AuditRecords.GetRows())), secret)
		})
	}
}
