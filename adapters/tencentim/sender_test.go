package tencentim

import (
	"compress/zlib"
	"encoding/base64"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
	"uuid"

	"github.com/stretchr/testify/require"

	"perkwallet/adapters/inprocess"
	"perkwallet/domain/event"
	"perkwallet/domain/room"
	"perkwallet/e2e/fakeim"
	"perkwallet/ports/sink"
)

func TestUserSigHasTheKnownMAC(t *testing.T) {
	signedAt := time.Unix(1700000000, 0)
	sig := generateUserSig(1400000000, "administrator", "test-secret-key", signedAt)
	decompressed, err := zlib.NewReader(base64.NewDecoder(sigEncoding, strings.NewReader(sig)))
	require.NoError(t, err)
	document, err := io.ReadAll(decompressed)
	require.NoError(t, err)
	require.Contains(t, string(document), `"TLS.sig":"XWlzAVufCDf/xBqHPaqKD4IaA/yjced5hDMnZsloN7I="`)
	require.True(t, fakeim.VerifyUserSig(sig, "test-secret-key", signedAt))
	require.False(t, fakeim.VerifyUserSig(sig, "test-secret-key", signedAt.Add(25*time.Hour)))
}

func newSendFunc(t *testing.T, url string) func(room.Notice) error {
	s := Sender{Client: &http.Client{Transport: &http.Transport{}}, Limiter: inprocess.NewLimiter()}
	destination := sink.Sink{Secret: fakeim.Key, Target: sink.Target{BaseURL: url + "/", SdkAppID: fakeim.SdkAppID, Identifier: fakeim.Identifier, GlobalGroupID: "all"}}
	return func(notice room.Notice) error {
		return s.Send(t.Context(), "app", destination, []event.Event{event.New(uuid.NewV7(), "alice", 1, room.OnlineNotice{Notice: notice})})
	}
}

func TestErrorsAreClassifiedAndOmitTheSignature(t *testing.T) {
	im := fakeim.Start(t)
	send := newSendFunc(t, im.URL)
	for fault, expected := range map[fakeim.Fault]sink.DeliveryError{
		{Status: http.StatusBadGateway, Body: fakeim.SentResponse}: {Reason: "HTTP 502 Bad Gateway"},
		{Body: "<html>{usersig}"}:                                  {Reason: "the response body is not a Tencent IM result"},
		{Body: "{}"}:                                               {Reason: "the response body is not a Tencent IM result"},
		{Body: fakeim.DroppedResponse}:                             {Reason: "Tencent IM dropped the message: MsgFreqCtrl", RetryAfter: time.Second},
		{Body: fakeim.FormatFailure(10002, "x")}:                   {Reason: "Tencent IM error 10002: x"},
		{Body: fakeim.FormatFailure(10023, "x")}:                   {Reason: "Tencent IM error 10023: x", RetryAfter: time.Second},
		{Body: fakeim.FormatFailure(70003, "bad {usersig}")}:       {Reason: "Tencent IM error 70003: bad …", RetryAfter: 30 * time.Second},
		{Body: fakeim.FormatFailure(10007, "x")}:                   {Reason: "Tencent IM error 10007: x", Permanent: true},
		{Body: fakeim.FormatFailure(10100, "x")}:                   {Reason: "Tencent IM error 10100: x", Permanent: true},
		{Body: fakeim.FormatFailure(10200, "x")}:                   {Reason: "Tencent IM error 10200: x", Permanent: true},
		{Body: fakeim.FormatFailure(10201, "x")}:                   {Reason: "Tencent IM error 10201: x"},
		{Body: fakeim.FormatFailure(80001, "x")}:                   {Reason: "Tencent IM error 80001: x", Permanent: true},
	} {
		im.InjectFaults(fault)
		err := send(room.Notice{})
		require.EqualError(t, err, expected.Reason)
		actual, isDeliveryError := errors.AsType[*sink.DeliveryError](err)
		if !isDeliveryError {
			actual = &sink.DeliveryError{Reason: err.Error()}
		}
		require.Equal(t, expected, *actual)
	}

	abortingServer := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer abortingServer.Close()
	require.NotContains(t, newSendFunc(t, abortingServer.URL)(room.Notice{}).Error(), "usersig")
}

func TestABurstStaysUnderTheGroupsLimit(t *testing.T) {
	im := fakeim.Start(t)
	send := newSendFunc(t, im.URL)
	for range 50 {
		require.NoError(t, send(room.Notice{}))
	}
	require.Len(t, im.ListDelivered(), 50)
}

func TestOversizedNoticeOmitsAvatarURL(t *testing.T) {
	im := fakeim.Start(t)
	require.NoError(t, newSendFunc(t, im.URL)(room.Notice{Username: "alice", AvatarURL: new(strings.Repeat("😀", 2048))}))
	require.Equal(t, `["alice",null]`, im.ListDelivered()[0].Data.Get("[username,avatar_url]").Raw)
}
