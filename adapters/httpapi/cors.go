package httpapi

import (
	"net/http"
	"slices"
	"strings"

	"github.com/gin-gonic/gin"

	"perkwallet/domain"
)

const requestHeadersHeader = "Access-Control-Request-Headers"

// handleCORS allows cross-origin requests to the user API from an app's cors_origins. Routes that take a key never
// allow them, because a key must not be used in a browser.
func (a *API) handleCORS(c *gin.Context) {
	origin := c.Request.Header.Get("Origin")
	if origin == "" || !strings.HasPrefix(c.Request.URL.Path, userPrefix+"/") {
		return
	}
	c.Header("Vary", "Origin, "+appCodeHeader+", "+requestHeadersHeader)
	preflight := c.Request.Method == http.MethodOptions
	if !matchOrigin(a.services.Apps.ListCorsOrigins(c.Request.Context(), domain.AppCode(c.GetHeader(appCodeHeader))), origin) {
		if preflight {
			getRequestState(c.Request.Context()).writeError(domain.ErrForbidden.WithMessagef("no app lists this origin in its cors_origins"))
		}
		return
	}
	c.Header("Access-Control-Allow-Origin", origin)
	c.Header("Access-Control-Expose-Headers", "Idempotent-Replayed, Retry-After, X-Request-ID")
	if preflight {
		c.Header("Access-Control-Allow-Methods", "GET, POST, PUT, PATCH, DELETE")
		// Every requested header is allowed, since tracing libraries add their own and the API ignores those.
		allowedHeaders := append([]string{"Authorization, Content-Type, X-App-Code, X-Request-ID"}, c.Request.Header.Values(requestHeadersHeader)...)
		c.Header("Access-Control-Allow-Headers", strings.Join(allowedHeaders, ", "))
		c.Header("Access-Control-Max-Age", "600")
		c.AbortWithStatus(http.StatusNoContent)
	}
}

// matchOrigin reports whether origin matches one of patterns. A host that starts with "*." matches its
// subdomains at any depth, with the same scheme and port.
func matchOrigin(patterns []string, origin string) bool {
	origin = normalizeOrigin(origin)
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		pattern = normalizeOrigin(pattern)
		if scheme, parent, isWildcard := strings.Cut(pattern, "://*."); isWildcard {
			return strings.HasPrefix(origin, scheme+"://") && strings.HasSuffix(origin, "."+parent)
		}
		return pattern == "*" || pattern == origin
	})
}

// normalizeOrigin returns origin as browsers serialize it: in lower case, without the scheme's default port.
func normalizeOrigin(origin string) string {
	origin = strings.ToLower(origin)
	switch {
	case strings.HasPrefix(origin, "https://"):
		return strings.TrimSuffix(origin, ":443")
	case strings.HasPrefix(origin, "http://"):
		return strings.TrimSuffix(origin, ":80")
	}
	return origin
}
