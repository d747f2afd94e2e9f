package importer_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/require"

	"perkwallet/application/applicationtest"
	"perkwallet/application/importer"
	"perkwallet/application/pipeline/pipelinetest"
	"perkwallet/domain"
	"perkwallet/domain/bulk"
	"perkwallet/ports"
)

var errConnectionLost = errors.New("connection lost")

type fixture struct {
	*applicationtest.Fixture
	t *testing.T
}

func newFixture(t *testing.T) fixture {
	f := fixture{applicationtest.New(t), t}
	batches, store := pipelinetest.NewTable(f.Harness, func(r bulk.BatchRecord) any { return r.FoldedID }), f.Mocks.BatchStore.EXPECT()
	f.Stub(store.ListBatches, batches.List)
	f.Stub(store.AddBatchIfAbsent, func(b ports.Batch, record bulk.BatchRecord) {
		if batches.Get(record.FoldedID).BatchID == "" {
			batches.SaveRow(b, record)
		}
	})
	f.Stub(store.LoadBatches, func(b ports.Batch, foldedID string, into *[]bulk.BatchRecord) {
		batches.Find(b, func(r bulk.BatchRecord) bool { return r.FoldedID == foldedID }, func(r bulk.BatchRecord) { *into = append(*into, r) })
	})
	return f
}

func (f fixture) applyRows(batch importer.Batch, rows ...bulk.Row) (bulk.Report, error) {
	var chunk bulk.Chunk
	for i, row := range rows {
		row.Line, row.Cells = i+2, []string{string(row.UserID)}
		chunk.AddRow(row, row.UserID.Validate("user_id"))
	}
	return f.Importer.ApplyBatch(f.t.Context(), applicationtest.Admin, batch, chunk)
}

func listFailureCodes(report bulk.Report) (codes []string) {
	for _, failure := range report.Failed {
		codes = append(codes, failure.Code)
	}
	return codes
}

func TestApplyRow(t *testing.T) {
	day9 := applicationtest.AfterDays(9)
	for name, test := range map[string]struct {
		kind           bulk.Kind
		row            bulk.Row
		expectedCodes  []string
		expectedExpiry domain.Millis
	}{
		"import of a new user":       {bulk.Members, bulk.Row{UserID: "new", Username: "Ann", VipLevel: 2, VipExpiresAt: day9}, nil, day9},
		"import without VIP":         {bulk.Members, bulk.Row{UserID: "new"}, nil, 0},
		"import of an unknown level": {bulk.Members, bulk.Row{UserID: "new", VipLevel: 4, VipExpiresAt: day9}, []string{"LEVEL_UNAVAILABLE"}, 0},
		"import over a membership":   {bulk.Members, bulk.Row{UserID: "member"}, []string{"MEMBERSHIP_CHANGED"}, applicationtest.AfterDays(30)},
		"grant":                      {bulk.Grants, bulk.Row{UserID: "member", VipLevel: 2, VipDays: 3}, nil, applicationtest.AfterDays(33)},
		"grant of a lower level":     {bulk.Grants, bulk.Row{UserID: "member", VipLevel: 1}, []string{"DOWNGRADE_REJECTED"}, applicationtest.AfterDays(30)},
		"grant to an unknown user":   {bulk.Grants, bulk.Row{UserID: "new"}, []string{"USER_NOT_FOUND"}, 0},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.AddUser("member", 200, 0)
			f.MustPurchase("member", 2)
			row, user := test.row, test.row.UserID
			row.Coins, row.Points = 5, 7
			eventCount := len(f.Tables.Events.GetRows())

			dryRunReport, err := f.applyRows(importer.Batch{ID: "spring", Kind: test.kind, DryRun: true}, row)
			require.NoError(t, err)
			require.Len(t, f.Tables.Events.GetRows(), eventCount)
			require.Empty(t, f.ListAuditActions())

			report, err := f.applyRows(importer.Batch{ID: "spring", Kind: test.kind}, row)
			require.NoError(t, err)
			require.Equal(t, dryRunReport, report)
			require.Equal(t, test.expectedCodes, listFailureCodes(report))
			require.Equal(t, 1-len(test.expectedCodes), report.Applied)
			require.EqualValues(t, 5*report.Applied, f.GetCoinBalance(user))
			require.EqualValues(t, 7*report.Applied, f.GetPointBalance(user))
			require.Equal(t, f.GetCoinBalance(user), report.Totals.Coins)
			require.Equal(t, test.expectedExpiry, f.Tables.Memberships.Get(user).ExpiresAtMs)
			require.Equal(t, user == "new" && report.Applied == 1, f.Tables.Profiles.Get("new").UserID != "")
		})
	}
}

func TestBatchAppliesOnceForEachUserInAnyLetterCase(t *testing.T) {
	f := newFixture(t)
	_, err := f.applyRows(importer.Batch{ID: "Spring", Kind: bulk.Members}, bulk.Row{UserID: "a", Coins: 1}, bulk.Row{UserID: "b", Coins: 1})
	require.NoError(t, err)

	report, err := f.applyRows(importer.Batch{ID: "SPRING", Kind: bulk.Members},
		bulk.Row{UserID: "c", Coins: 3}, bulk.Row{}, bulk.Row{UserID: "b", Coins: 2}, bulk.Row{UserID: "a", Coins: 1})

	require.NoError(t, err)
	require.Equal(t, []string{"INVALID_ARGUMENT", "IDEMPOTENCY_CONFLICT"}, listFailureCodes(report), "failures are in line order")
	report.Failed = nil
	require.Equal(t, bulk.Report{BatchID: "Spring", Applied: 1, Replayed: 1, Totals: bulk.Totals{Coins: 3}}, report)
	require.Equal(t, []domain.Amount{1, 1, 3}, []domain.Amount{f.GetCoinBalance("a"), f.GetCoinBalance("b"), f.GetCoinBalance("c")})
	require.Equal(t, []string{"bulk.members", "bulk.members.done", "bulk.members", "bulk.members.done"}, f.ListAuditActions())
	batches, err := f.Importer.ListBatches(t.Context(), applicationtest.Admin, applicationtest.FirstPage)
	require.NoError(t, err)
	require.Len(t, batches.Items, 1)
}

func TestFailedBatchAppliesNoRow(t *testing.T) {
	for name, test := range map[string]struct {
		batchID         domain.CommandID
		arrange         func(fixture)
		expectedErr     error
		expectedActions []string
	}{
		"invalid batch_id": {"a b", func(fixture) {}, domain.ErrInvalid, nil},
		"audit log fails":  {"spring", func(f fixture) { f.FailStatement(f.Mocks.AuditStore.EXPECT().AddRecords, errConnectionLost) }, domain.ErrUnavailable, nil},
		"ledger fails":     {"spring", func(f fixture) { f.FailStatement(f.Mocks.CoinStore.EXPECT().AddEntries, errConnectionLost) }, domain.ErrUnavailable, []string{"bulk.members"}},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			test.arrange(f)
			_, err := f.applyRows(importer.Batch{ID: test.batchID, Kind: bulk.Members}, bulk.Row{UserID: "a", Coins: 1})
			require.ErrorIs(t, err, test.expectedErr)
			require.Empty(t, f.Tables.Profiles.GetRows())
			require.Equal(t, test.expectedActions, f.ListAuditActions())
		})
	}
}
