package domain

import (
	"bytes"
	"encoding/json/jsontext"
	"strings"
)

// secretKeys are spelled without separators, so that api_key, apiKey and API-KEY are one name.
var secretKeys = map[string]bool{
	"password": true, "passwd": true, "secret": true, "clientsecret": true, "secretkey": true,
	"apikey": true, "xapikey": true, "apisecret": true, "accesstoken": true, "refreshtoken": true,
	"privatekey": true, "authorization": true,
}

var separatorRemover = strings.NewReplacer("_", "", "-", "", " ", "")

// isSecretKey reports whether token, the last that decoder read, is an object key that names a credential.
func isSecretKey(token jsontext.Token, decoder *jsontext.Decoder) bool {
	container, position := decoder.StackIndex(decoder.StackDepth())
	isKey := token.Kind() == '"' && container == '{' && position%2 == 1
	return isKey && secretKeys[separatorRemover.Replace(strings.ToLower(token.String()))]
}

// ValidateNoSecrets reports, as a validation error of field, a key at any depth that names a credential.
func (o Object) ValidateNoSecrets(field string) error {
	return o.walkTokens(func(token jsontext.Token, decoder *jsontext.Decoder) error {
		if isSecretKey(token, decoder) {
			return NewInvalidError(field, "the key %q names a secret, which must not be stored here", token.String())
		}
		return nil
	})
}

// RedactSecrets returns the object with "[redacted]" as the value of each key, at any depth, that names
// a credential. All other bytes are unchanged.
func (o Object) RedactSecrets() (Object, error) {
	var redacted bytes.Buffer
	var copiedBytes int64
	err := o.walkTokens(func(token jsontext.Token, decoder *jsontext.Decoder) error {
		if !isSecretKey(token, decoder) {
			return nil
		}
		redacted.WriteString(string(o[copiedBytes:decoder.InputOffset()]) + `:"[redacted]"`)
		err := decoder.SkipValue()
		copiedBytes = decoder.InputOffset()
		return err
	})
	return Object(redacted.String()) + o[copiedBytes:], err
}
