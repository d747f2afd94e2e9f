package domain

// MaxSafeInteger is the largest integer that every JSON client represents exactly: 2^53-1. No amount, balance,
// total or time exceeds it, so the sum of any two cannot overflow an int64.
const MaxSafeInteger = 1<<53 - 1

// Amount is a number of coins or points.
type Amount int64

// AddChecked adds two values of at most MaxSafeInteger. It returns ErrLimitExceeded, naming totalName, if the sum
// exceeds that.
func AddChecked[N ~int64](totalName string, a, b N) (N, error) {
	if a+b > MaxSafeInteger {
		return 0, ErrLimitExceeded.WithMessagef("%s would exceed the maximum %d", totalName, MaxSafeInteger)
	}
	return a + b, nil
}
