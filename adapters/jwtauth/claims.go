package jwtauth

import (
	"encoding/json"
	"regexp"

	"github.com/golang-jwt/jwt/v5"

	"perkwallet/domain/app"
)

type claims struct {
	jwt.RegisteredClaims
	Subject     subject `json:"sub,omitempty"`
	AppCode     *string `json:"app_code,omitempty"`
	IsAnonymous bool    `json:"is_anonymous,omitempty"`
	// ClientID and Firebase are untyped because another provider may use either name for any value.
	ClientID any `json:"client_id,omitempty"`
	Firebase any `json:"firebase,omitempty"`
}

// GetAudience implements jwt.Claims. A token without aud, such as Cognito's access token, names its client in client_id.
func (c claims) GetAudience() (jwt.ClaimStrings, error) {
	if clientID, isString := c.ClientID.(string); isString && len(c.Audience) == 0 {
		return jwt.ClaimStrings{clientID}, nil
	}
	return c.Audience, nil
}

func (c claims) toIdentity() app.Identity {
	audiences, _ := c.GetAudience()
	firebase, _ := c.Firebase.(map[string]any)
	return app.Identity{
		Subject: string(c.Subject), Issuer: c.Issuer, Audiences: audiences, AppCode: c.AppCode,
		IsAnonymous: c.IsAnonymous || firebase["sign_in_provider"] == "anonymous",
	}
}

// subject is the sub claim: a string, or an integer, whose digits are kept exactly.
type subject string

var integerPattern = regexp.MustCompile(`^-?[0-9]+$`)

func (s *subject) UnmarshalJSON(text []byte) error {
	if integerPattern.Match(text) {
		*s = subject(text)
		return nil
	}
	return json.Unmarshal(text, (*string)(s))
}
