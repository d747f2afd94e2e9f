package httpapi

import (
	"net/http"
	"time"

	"github.com/gin-gonic/gin"

	"perkwallet/domain"
)

// Meter counts requests, and serves the counts.
type Meter interface {
	http.Handler
	// Observe records a request. route is its path pattern, and code is its envelope's code.
	Observe(method, route, code string, duration time.Duration)
	// CountUnpricedReply counts a model's reply that was stored without a charge because it had no price.
	CountUnpricedReply(app domain.AppCode)
}

func (a *API) observeRequest(state *requestState, duration time.Duration) {
	method, route, code := state.gin.Request.Method, state.gin.FullPath(), "OK"
	if route == "" { // Arbitrary methods and paths would make the label cardinality unbounded.
		method, route = "", "unmatched"
	}
	if state.err != nil {
		code = state.err.Code
	}
	a.meter.Observe(method, route, code, duration)
}

func (a *API) registerMetricsRoute() {
	authorize := a.newKeyAuthorizer(true, domain.RootOnly)
	a.engine.GET("/metrics", func(c *gin.Context) {
		state := getRequestState(c.Request.Context())
		if err := authorize(state, getBearerToken(c.Request), ""); err != nil {
			state.writeError(err)
			return
		}
		a.meter.ServeHTTP(c.Writer, c.Request)
	})
}
