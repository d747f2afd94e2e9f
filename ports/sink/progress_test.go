package sink_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"perkwallet/domain"
	"perkwallet/ports/sink"
)

func TestBackoffDoublesUpToOneMinute(t *testing.T) {
	var progress sink.Progress
	var backoffs []domain.Millis
	for range 100 {
		progress = progress.RecordFailure(errors.New("down"), 0)
		backoffs = append(backoffs, progress.RetryAtMs)
	}
	require.Equal(t, []domain.Millis{250, 500, 1000, 2000, 4000, 8000, 16000, 32000, 60000}, backoffs[:9])
	require.EqualValues(t, 60000, backoffs[99])
	require.EqualValues(t, 250, progress.RecordSuccess().RecordFailure(errors.New("down"), 0).RetryAtMs)
}

func TestRetryAfterIsCappedAtOneHour(t *testing.T) {
	for retryAfter, expected := range map[time.Duration]domain.Millis{-time.Hour: 250, 5 * time.Minute: 300_000, 48 * time.Hour: 3_600_000} {
		require.Equal(t, expected, sink.Progress{}.RecordFailure(&sink.DeliveryError{RetryAfter: retryAfter}, 0).RetryAtMs)
	}
}

func TestLastErrorIsSanitizedAndTruncated(t *testing.T) {
	progress := sink.Progress{}.WithLastError(errors.New("a\x00\xff"+strings.Repeat("界", 1000)), 0)
	require.Equal(t, "a\uFFFD"+strings.Repeat("界", 298), progress.LastError)
}
