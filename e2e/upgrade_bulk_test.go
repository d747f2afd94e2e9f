package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"perkwallet/e2e/testenv"
)

func TestFormat1BatchesReplayInAnyLetterCase(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		recorded := loadFixture(t, "testdata/format1", store)
		s := startInstance(t, store)
		s.setClock(recorded.NowMs)
		requestCount := 0
		for _, request := range recorded.Replays {
			if strings.Contains(request.Path, "/bulk/Old-System") {
				request.Path = strings.ToLower(request.Path)
				recorded.sendRequest(s, request).requireFields("batch_id", "Old-System", "applied", 0, "replayed", 2)
				requestCount++
			}
		}
		require.Positive(t, requestCount)
	})
}
