package vip

import (
	"regexp"

	"perkwallet/domain"
)

// BenefitCodePattern is the shape of a BenefitCode.
const BenefitCodePattern = `^[a-z][a-z0-9_]{0,63}$`

var benefitCodeRegexp = regexp.MustCompile(BenefitCodePattern)

// Validate reports a malformed code as a validation error of field.
func (c BenefitCode) Validate(field string) error {
	if !benefitCodeRegexp.MatchString(string(c)) {
		return domain.NewInvalidError(field, "must be 1 to 64 lower-case letters, digits or _, starting with a letter")
	}
	return nil
}
