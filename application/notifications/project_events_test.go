package notifications_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/require"

	"perkwallet/application/applicationtest"
	"perkwallet/application/pipeline"
	"perkwallet/application/pipeline/pipelinetest"
	"perkwallet/domain"
	"perkwallet/domain/event"
	"perkwallet/domain/inbox"
	"perkwallet/domain/rebate"
	"perkwallet/ports"
	"perkwallet/ports/paging"
)

var errConnectionLost = errors.New("connection lost")

func TestProjectEvents(t *testing.T) {
	for name, test := range map[string]struct {
		commitErr        error
		hasConcurrentRun bool
		expectedCursor   int64
		expectedCount    int
	}{
		"one runner":   {expectedCursor: 2, expectedCount: 1},
		"two runners":  {hasConcurrentRun: true, expectedCursor: 2, expectedCount: 1},
		"commit fails": {commitErr: errConnectionLost},
	} {
		t.Run(name, func(t *testing.T) {
			f := applicationtest.New(t)
			cursors := pipelinetest.NewTable(f.Harness, func(int64) any { return nil })
			messages, store := pipelinetest.NewTable[inbox.Message](f.Harness, nil), f.Mocks.InboxStore.EXPECT()
			f.Stub(store.LoadInboxCursor, func(b ports.Batch, into *int64) { cursors.Read(b, func([]int64) { *into = cursors.Get(nil) }) })
			f.Stub(store.MoveInboxCursor, func(b ports.Batch, from, to int64, isMoved *bool) {
				if test.hasConcurrentRun {
					test.hasConcurrentRun = false
					require.NoError(t, f.Notifications.ProjectEvents(t.Context(), applicationtest.App))
				}
				if *isMoved = cursors.Get(nil) == from; *isMoved {
					cursors.SaveRow(b, to)
				}
			})
			f.Stub(store.AddInboxMessages, messages.Add)
			f.Stub(store.ListInboxMessages, func(b ports.Batch, _ domain.UserID, page paging.PageRequest, into *paging.Page[inbox.Message]) {
				messages.List(b, page, into)
			})
			alice, rebateID := f.AddUser("alice", 0, 0), pipeline.NewID()
			available := event.New(pipeline.NewID(), "alice", f.Now(), rebate.Available{RebateID: rebateID})
			available.Seq = 2
			f.Tables.Events.Put(available)
			f.FailCommits(test.commitErr)

			for range 2 {
				require.ErrorIs(t, f.Notifications.ProjectEvents(t.Context(), applicationtest.App), test.commitErr)
			}

			require.Equal(t, test.expectedCursor, cursors.Get(nil))
			page, err := f.Notifications.ListMessages(t.Context(), alice, applicationtest.FirstPage)
			require.NoError(t, err)
			require.Len(t, page.Items, test.expectedCount)
			for _, message := range page.Items {
				require.Equal(t, rebateID, message.RebateID)
				require.Equal(t, "VIP金币返现", message.Title)
			}
		})
	}
}
