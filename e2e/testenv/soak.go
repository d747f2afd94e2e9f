package testenv

import (
	"os"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
)

// The variables that size and seed the generated tests.
const (
	SoakVariable = "PERKWALLET_TEST_SOAK"
	SeedVariable = "PERKWALLET_TEST_SEED"
)

// SelectSize returns defaultSize, or soakSize under `make soak`.
func SelectSize(defaultSize, soakSize int) int {
	if os.Getenv(SoakVariable) == "true" {
		return soakSize
	}
	return defaultSize
}

// GetSeed returns the seed of a generated test, which is 1 unless SeedVariable gives another.
func GetSeed(tb testing.TB) uint64 {
	tb.Helper()
	seedText := os.Getenv(SeedVariable)
	if seedText == "" {
		return 1
	}
	seed, err := strconv.ParseUint(seedText, 10, 64)
	require.NoError(tb, err, SeedVariable)
	return seed
}
