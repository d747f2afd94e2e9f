package domain_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"perkwallet/domain"
	"perkwallet/ports/paging"
)

func TestParseObject(t *testing.T) {
	nested := func(depth int) string { return strings.Repeat(`{"a":`, depth) + "1" + strings.Repeat("}", depth) }
	for text, expected := range map[string]string{
		`{ "b": 1.50, "a": 123456789012345678901234567890 }`: `{"a":123456789012345678901234567890,"b":1.50}`,
		`{"a":"\\u0000"}`:             `{"a":"\\u0000"}`,
		nested(domain.MaxObjectDepth): nested(domain.MaxObjectDepth),
	} {
		actual, err := domain.ParseObject([]byte(text))
		require.NoError(t, err)
		require.EqualValues(t, expected, actual)
	}
	for text, cause := range map[string]string{
		`[]`:                              "object",
		`{"a":"\u0000"}`:                  "NUL",
		`{"\u0000":1}`:                    "NUL",
		`{"a":"\ud800"}`:                  "surrogate",
		`{"a":1,"a":2}`:                   "duplicate",
		`{"a":[1e999]}`:                   "/a/0",
		`{"a":0e-99999999999}`:            "digits",
		nested(domain.MaxObjectDepth + 1): "deep",
		`{"a":"` + strings.Repeat("x", domain.MaxObjectBytes) + `"}`: "bytes",
	} {
		_, err := domain.ParseObject([]byte(text))
		require.ErrorContains(t, err, cause)
	}
}

func TestSecretKeysAreFoundAtAnyDepth(t *testing.T) {
	for object, secret := range map[domain.Object]bool{
		`{"max_tokens":1,"note":"password","list":["secret"]}`: false,
		`{"PassWord":1}`:               true,
		`{"a":[{"b":{"apiKey":"x"}}]}`: true,
		`{"a":{},"\u0073ecret":1}`:     true,
	} {
		require.Equal(t, secret, object.ValidateNoSecrets("metadata") != nil, object)
	}
}

func TestDayBoundaryIsUTCMidnight(t *testing.T) {
	const midnight domain.Millis = 1_798_848_000_000
	require.Equal(t, []string{"2027-01-01", "2027-01-02"}, []string{(midnight - 1).Day().String(), midnight.Day().String()})
	require.Equal(t, []domain.Millis{midnight, midnight}, []domain.Millis{(midnight - 1).Day().End(), (midnight + 5).Day().Start()})
}

func TestCursors(t *testing.T) {
	decoder := paging.Position{Number: domain.MaxSafeInteger, Text: "名"}
	page, err := paging.NewPageRequest(0, decoder.EncodeCursor())
	require.NoError(t, err)
	require.Equal(t, paging.PageRequest{Limit: 20, After: &decoder}, page)
	for _, cursor := range []string{"!", "abcd", paging.Position{Number: -1}.EncodeCursor(), paging.Position{Text: "\x00"}.EncodeCursor()} {
		_, err := paging.NewPageRequest(1, cursor)
		require.ErrorContains(t, err, "cursor")
	}
}
