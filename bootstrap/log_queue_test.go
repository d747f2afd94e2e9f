package bootstrap

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestLogFloodOfOneAppDisplacesNoOtherLines(t *testing.T) {
	const floodCount = 500
	var output strings.Builder
	queue := newLogQueue(&output)
	log := newQueuedLogger(queue)
	queue.flushMu.Lock() // The state while a write to the output blocks.
	for range floodCount {
		log.WithField("app", "noisy").Info(strings.Repeat("x", 10_000))
		log.WithField("app", "noisy").Error(strings.Repeat("x", 10_000))
	}
	log.WithField("app", "quiet").Info("request of another app")
	log.WithField("app", "quiet").Error("error of another app")
	log.Error("error of no app")
	queue.flushMu.Unlock()
	queue.flushLines()

	queue.flushMu.Lock()
	defer queue.flushMu.Unlock()
	droppedCount := int(queue.droppedCount.Load())
	require.Equal(t, 2*floodCount, droppedCount+strings.Count(output.String(), `"noisy"`))
	for _, expected := range []string{"request of another app", "error of another app", "error of no app", fmt.Sprintf(`"dropped_count":%d}`, droppedCount)} {
		require.Equal(t, 1, strings.Count(output.String(), expected), expected)
	}
}
