package domain

import (
	"cmp"
	"net/url"
	"strconv"
)

// ValidateWebURL reports, as a validation error of field, anything but an absolute http or https URL.
func ValidateWebURL(field, text string) error {
	parsed, err := url.Parse(text)
	if err != nil || (parsed.Scheme != "http" && parsed.Scheme != "https") || parsed.Hostname() == "" {
		return NewInvalidError(field, "must be an http or https URL")
	}
	if port, err := strconv.ParseUint(cmp.Or(parsed.Port(), "80"), 10, 16); err != nil || port == 0 {
		return NewInvalidError(field, "must have a port from 1 to 65535")
	}
	if parsed.User != nil {
		return NewInvalidError(field, "must not contain a user name or password")
	}
	return nil
}

// ValidateLink is ValidateWebURL for an image URL, which may also be empty or a relative path. It rejects
// javascript: and other schemes that would be unsafe in a page or a client.
func ValidateLink(field, text string) error {
	if parsed, err := url.Parse(text); err == nil && parsed.Scheme == "" {
		return nil
	}
	return ValidateWebURL(field, text)
}
