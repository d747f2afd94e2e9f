package jwtauth

import (
	"time"

	"github.com/golang-jwt/jwt/v5"

	"perkwallet/domain"
	"perkwallet/domain/app"
)

// Signer implements ports.TokenSigner.
type Signer struct{}

// Sign returns an HS256 token that the app accepts.
func (Signer) Sign(tenant app.App, user domain.UserID, lifetime time.Duration) (string, error) {
	tokenClaims := claims{AppCode: new(string(tenant.Code))}
	tokenClaims.Subject, tokenClaims.Issuer, tokenClaims.ExpiresAt = subject(user), tenant.Issuer, jwt.NewNumericDate(time.Now().Add(lifetime))
	if tenant.Audience != "" {
		tokenClaims.Audience = jwt.ClaimStrings{tenant.Audience}
	}
	return jwt.NewWithClaims(jwt.SigningMethodHS256, tokenClaims).SignedString([]byte(tenant.Secret))
}
