package sink

import (
	"net/url"
	"slices"

	"perkwallet/domain"
)

// RedactFor returns the target as role may see it. A URL's path or query often holds a token: roles
// that can create sinks see the path, and all others only the scheme and host.
func (t Target) RedactFor(role domain.Role) Target {
	if !slices.Contains(domain.AdminWrite, role) {
		t.URL, t.BaseURL = extractOrigin(t.URL), extractOrigin(t.BaseURL)
	} else if parsed, err := url.Parse(t.URL); err == nil && parsed.RawQuery != "" {
		parsed.RawQuery = "redacted"
		t.URL = parsed.String()
	}
	return t
}

// RedactAuditJSON reduces the URLs in an audit record's Target or Report to their scheme and host.
// Records of storage format 1 hold the path, and the audit log cannot be updated.
func RedactAuditJSON(recorded domain.JSON) domain.JSON {
	var fields map[string]domain.JSON
	if recorded.Decode(&fields) != nil || fields == nil {
		return recorded
	}
	for _, name := range []string{"url", "base_url"} {
		var address string
		if fields[name].Decode(&address) == nil {
			fields[name] = domain.EncodeJSON(extractOrigin(address))
		}
	}
	return domain.EncodeJSON(fields)
}

func extractOrigin(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return (&url.URL{Scheme: parsed.Scheme, Host: parsed.Host}).String()
}
