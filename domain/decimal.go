package domain

import (
	"math/big"
	"regexp"
)

// decimalPattern bounds the digits and the exponent, and with them the time that parsing takes.
var decimalPattern = regexp.MustCompile(`^[+-]?([0-9]{1,128}(\.[0-9]{0,128})?|\.[0-9]{1,128})([eE][+-]?[0-9]{1,3})?$`)

// ParseDecimal returns the exact value of a decimal number such as 12.0 or 1.5e-7.
func ParseDecimal(text string) (value *big.Rat, isValid bool) {
	if !decimalPattern.MatchString(text) {
		return nil, false
	}
	return new(big.Rat).SetString(text)
}
