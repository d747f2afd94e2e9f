package jwtauth

import (
	"encoding/json"
	"fmt"

	"github.com/MicahParks/jwkset"
	"github.com/sirupsen/logrus"
)

// removeInvalidKeys returns a JWKS document without the keys that do not parse, as RFC 7517 section 5
// recommends. jwkset would reject the whole set for one of them.
func removeInvalidKeys(document []byte, log logrus.FieldLogger) ([]byte, error) {
	var published struct {
		Keys []json.RawMessage `json:"keys"`
	}
	if err := json.Unmarshal(document, &published); err != nil {
		return nil, fmt.Errorf("the response is not a JWKS document: %w", err)
	}
	var valid jwkset.JWKSMarshal
	for _, text := range published.Keys {
		if key, err := parseKey(text); err == nil {
			valid.Keys = append(valid.Keys, key)
		}
	}
	if invalidCount := len(published.Keys) - len(valid.Keys); invalidCount > 0 {
		log.WithField("key_count", invalidCount).Warn("ignoring malformed or unsupported keys in an app's JWKS")
	}
	return json.Marshal(valid)
}

// parseKey omits the X.509 members. Verification uses only the key's own parameters, so a wrong
// thumbprint does not invalidate the key.
func parseKey(text json.RawMessage) (key jwkset.JWKMarshal, err error) {
	if err := json.Unmarshal(text, &key); err != nil {
		return key, err
	}
	key.X5C, key.X5T, key.X5TS256, key.X5U = nil, "", "", ""
	_, err = jwkset.NewJWKFromMarshal(key, jwkset.JWKMarshalOptions{Private: true}, jwkset.JWKValidateOptions{})
	return key, err
}
