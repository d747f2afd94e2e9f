package auditlog_test

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/require"

	"perkwallet/application/applicationtest"
	"perkwallet/application/auditlog"
	"perkwallet/domain"
	"perkwallet/domain/audit"
	"perkwallet/ports"
)

func TestRecordCommitsWithItsTransaction(t *testing.T) {
	for name, test := range map[string]struct {
		changeErr, commitErr error
		expectedActions      []string
	}{
		"committed":          {expectedActions: []string{"thing.put"}},
		"change is rejected": {changeErr: domain.ErrInvalid},
		"commit fails":       {commitErr: errors.New("connection lost")},
	} {
		t.Run(name, func(t *testing.T) {
			f := applicationtest.New(t)
			log := auditlog.New(f.Pipeline, f.Mocks.AuditStore)
			f.FailCommits(test.commitErr)
			err := f.Pipeline.RunTx(t.Context(), applicationtest.App, func(_ context.Context, tx ports.Tx) error {
				log.RecordInBatch(tx, applicationtest.Admin, audit.Change{Action: "thing.put", Target: "id", Before: 1, After: 2})
				return test.changeErr
			})
			require.Equal(t, test.expectedActions == nil, err != nil)
			require.Equal(t, test.expectedActions, f.ListAuditActions())
			for _, record := range f.Tables.AuditRecords.GetRows() {
				require.Equal(t, audit.Record{
					ID: record.ID, OperatorID: "admin-key", OperatorRole: domain.RoleAdmin, Action: "thing.put", Target: "id", Before: "1", After: "2", CreatedAtMs: f.Now(),
				}, record)
			}
		})
	}
}

func TestReaderAppliesEveryRedactor(t *testing.T) {
	f := applicationtest.New(t)
	f.Tables.AuditRecords.Put(audit.Record{Action: "thing.put", Before: `"secret"`, After: `"secret"`})
	reader := auditlog.NewReader(f.Pipeline, f.Mocks.AuditStore, []auditlog.Redactor{
		func(record audit.Record) audit.Record { record.Before = "null"; return record },
		func(record audit.Record) audit.Record { record.After = "null"; return record },
	})
	page, err := reader.ListRecords(t.Context(), applicationtest.Admin, applicationtest.FirstPage)
	require.NoError(t, err)
	require.Equal(t, []audit.Record{{Action: "thing.put", Before: "null", After: "null"}}, page.Items)
}
