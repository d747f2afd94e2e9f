package chat_test

import (
	"slices"
	"testing"
	"uuid"

	"github.com/stretchr/testify/require"

	"perkwallet/domain/chat"
)

func TestErasureCoversEverythingInBoundedSteps(t *testing.T) {
	const step = chat.ErasureBatchSize
	for _, counts := range [][]int64{
		nil, {0}, {step}, {step + 1}, {step, 0}, {1, 3 * step, 0, step - 1, 2}, make([]int64, step), make([]int64, 2*step+1),
	} {
		var sessions []chat.Session
		expected, erased := map[uuid.UUID]int64{}, map[uuid.UUID]int64{}
		for _, count := range counts {
			id := uuid.NewV7()
			sessions, expected[id] = append(sessions, chat.Session{ID: id, MessageCount: count}), count
		}
		for erasure := (chat.Erasure{}); !erasure.Finished; {
			remainingSessions := sessions[max(0, slices.IndexFunc(sessions, func(s chat.Session) bool { return s.ID == erasure.SessionID })):]
			var ranges []chat.MessageRange
			erasure, ranges = erasure.Advance(remainingSessions[:min(len(remainingSessions), step+1)])
			var rows int64
			for _, s := range ranges {
				require.Equal(t, erased[s.Session.Key], s.After)
				erased[s.Session.Key], rows = s.Through, rows+max(1, s.Through-s.After)
			}
			require.True(t, rows == step || erasure.Finished && rows < step, rows)
		}
		require.Equal(t, expected, erased)
	}
}
