package sink_test

import (
	"testing"
	"time"
	"uuid"

	"github.com/stretchr/testify/require"

	"perkwallet/domain"
	"perkwallet/domain/event"
	"perkwallet/ports/sink"
)

func TestParkFollowsTheStandardWebhooksSchedule(t *testing.T) {
	webhook := sink.Sink{Target: sink.Target{Kind: sink.Webhook}}
	var delays []string
	for attempts := 1; attempts <= 9; attempts++ {
		delays = append(delays, (time.Duration(*webhook.Park(event.Event{}, attempts, 0).RetryAtMs) * time.Millisecond).String())
	}
	require.Equal(t, []string{"5s", "5m0s", "30m0s", "2h0m0s", "5h0m0s", "10h0m0s", "14h0m0s", "20h0m0s", "24h0m0s"}, delays)
	require.Nil(t, webhook.Park(event.Event{}, 10, 0).RetryAtMs)
	require.Nil(t, sink.Sink{Target: sink.Target{Kind: sink.TencentIM}}.Park(event.Event{}, 1, 0).RetryAtMs)

	webhook.SinkID = uuid.UUID{15: 255}
	require.EqualValues(t, 5498, *webhook.Park(event.Event{}, 1, 0).RetryAtMs)
}

func TestStatusOfASinkWithParkedEvents(t *testing.T) {
	webhook, im := sink.Target{Kind: sink.Webhook}, sink.Target{Kind: sink.TencentIM}
	for _, row := range []struct {
		state     sink.State
		expected  sink.Status
		canResend bool
	}{
		{sink.State{Target: webhook, ParkedRetryAtMs: new(domain.Millis(9))}, sink.Retrying, true},
		{sink.State{Target: webhook}, sink.Failing, true},
		{sink.State{Target: webhook, Paused: true}, sink.Paused, false},
		{sink.State{Target: webhook, Paused: true, PrunedSeq: 1}, sink.Disabled, false},
		{sink.State{Target: im, LastEventRejected: true}, sink.Failing, false},
		{sink.State{Target: im}, sink.Active, false},
	} {
		row.state.Parked = 1
		report := row.state.ToReport(0, domain.RoleViewer)
		require.Equal(t, []any{row.expected, row.canResend}, []any{report.Status, report.CanResend()})
	}
}
