package chat

import (
	"bytes"
	"encoding/json/v2"
	"errors"
	"fmt"
	"math/big"

	"perkwallet/domain"
)

// ExactCost is a cost as a backend reports it, in billionths. One call to a cheap model can cost less
// than the millionth that a Cost counts.
type ExactCost int64

const (
	billion                = 1_000_000_000
	billionthsPerMillionth = billion / million
	maxExactCost           = billion*billion - 1
)

var errInvalidCost = errors.New(`must be a decimal that is at least 0 and below 1000000000, such as "0.00125" or 1.5e-7`)

// UnmarshalJSON reads a decimal string or a JSON number, and rounds it half up to nine places. It never uses a float.
func (c *ExactCost) UnmarshalJSON(text []byte) error {
	decimal := string(text)
	if decimal == "null" {
		return nil
	}
	if bytes.HasPrefix(text, []byte(`"`)) {
		if err := json.Unmarshal(text, &decimal); err != nil {
			return err
		}
	}
	value, isValid := domain.ParseDecimal(decimal)
	if !isValid || value.Sign() < 0 {
		return errInvalidCost
	}
	billionths := divideRounded(new(big.Int).Mul(value.Num(), big.NewInt(billion)), value.Denom())
	if billionths.Cmp(big.NewInt(maxExactCost)) > 0 {
		return errInvalidCost
	}
	*c = ExactCost(billionths.Int64())
	return nil
}

// MarshalText writes nine places, or six if the other three are zero. Stored idempotency fingerprints
// hash the six-place form.
func (c ExactCost) MarshalText() ([]byte, error) {
	if rounded, remainder := c.Split(); remainder == 0 {
		return rounded.MarshalText()
	}
	return fmt.Appendf(nil, "%d.%09d", int64(c/billion), int64(c%billion)), nil
}

// Remainder is an exact cost minus its rounded Cost, in billionths: -500 to 499 for one message.
type Remainder int64

// Split returns the cost rounded half up to six places, and the rounding's remainder.
func (c ExactCost) Split() (Cost, Remainder) {
	rounded := (c + billionthsPerMillionth/2) / billionthsPerMillionth
	return Cost(rounded), Remainder(c - rounded*billionthsPerMillionth)
}

// AddRemainder returns the exact sum of c and remainder, rounded half up to six places.
func (c Cost) AddRemainder(remainder Remainder) Cost {
	billionths := multiplyExactly(c, int64(billionthsPerMillionth))
	return Cost(divideRounded(billionths.Add(billionths, big.NewInt(int64(remainder))), big.NewInt(billionthsPerMillionth)).Int64())
}

// divideRounded returns dividend / divisor rounded half up. divisor must be positive.
func divideRounded(dividend, divisor *big.Int) *big.Int {
	quotient := new(big.Int).Rsh(divisor, 1)
	return quotient.Div(quotient.Add(quotient, dividend), divisor)
}
