package app

import "perkwallet/domain"

// ConsoleSession is one sign-in to the console. It grants what its key grants, for as long as that key is valid.
type ConsoleSession struct {
	TokenHash KeyHash
	KeyHash   KeyHash
	IsRoot    bool
	// ExpiresAtMs is in real time, not business time.
	ExpiresAtMs domain.Millis
}
