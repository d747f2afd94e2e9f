package webhook

import (
	"net/http"
	"testing"
	"time"
	"uuid"

	"github.com/stretchr/testify/require"

	"perkwallet/domain/event"
	"perkwallet/ports/sink"
)

func TestCheckResponse(t *testing.T) {
	require.NoError(t, checkResponse(&http.Response{StatusCode: http.StatusNoContent}))
	for _, row := range []struct {
		status      int
		retryAfter  string
		isPermanent bool
		backoff     time.Duration
	}{
		{302, "", false, 0},
		{400, "", true, 0},
		{401, "", false, 0},
		{404, "", false, 0},
		{410, "", false, time.Hour},
		{413, "", true, 0},
		{422, "", true, 0},
		{429, "120", false, 2 * time.Minute},
		{500, "soon", false, 0},
		{503, time.Now().Add(time.Hour).UTC().Format(http.TimeFormat), false, time.Hour},
	} {
		var deliveryErr *sink.DeliveryError
		require.ErrorAs(t, checkResponse(&http.Response{StatusCode: row.status, Header: http.Header{"Retry-After": {row.retryAfter}}}), &deliveryErr)
		require.Equal(t, row.isPermanent, deliveryErr.Permanent, row.status)
		require.Equal(t, row.backoff, deliveryErr.RetryAfter.Round(time.Minute), row.status)
	}
}

func TestBatchIDDependsOnTheLastEvent(t *testing.T) {
	events := []event.Event{{Seq: 1, EventID: uuid.New()}, {Seq: 2, EventID: uuid.New()}}
	short, body := buildMessage(sink.Target{BatchSize: 10}, events[:1])
	long, _ := buildMessage(sink.Target{BatchSize: 10}, events)
	require.NotEqual(t, short, long)
	require.Contains(t, body, `{"items":[{"seq":1,`)
}
