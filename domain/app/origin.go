package app

import (
	"regexp"
	"strings"
)

// originPattern matches a lower-case origin whose host is ASCII, as in an Origin header, and may start with "*.".
var originPattern = regexp.MustCompile(`^[a-z][a-z0-9+.-]*://((\*\.)?[a-z0-9_-]+(\.[a-z0-9_-]+)*\.?|\[[0-9a-f:.]+\])(:[1-9][0-9]{0,4})?$`)

func isValidOrigin(origin string) bool {
	return origin == "*" || originPattern.MatchString(strings.ToLower(origin))
}
