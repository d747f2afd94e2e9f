package tenant

import (
	"context"
	"time"

	"perkwallet/domain"
)

// IssueToken signs a JWT for a user of an app that has a shared secret.
func (s *Apps) IssueToken(ctx context.Context, code domain.AppCode, user domain.UserID, ttl time.Duration) (string, error) {
	if err := user.Validate("user"); err != nil {
		return "", err
	}
	found, err := s.GetApp(ctx, code)
	if err != nil {
		return "", err
	}
	if found.Secret == "" {
		return "", domain.NewInvalidError("app", "%s uses jwks_url, so only its identity provider can sign tokens", code)
	}
	return s.signer.Sign(found, user, ttl)
}
