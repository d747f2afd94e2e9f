// Package httpapi is the HTTP interface: gin for routing, and huma for validation and OpenAPI.
//
// A route is one declaration (route.go) that binds a method and path to a use case. Its authorization is derived
// from its prefix and method, so no route can omit it. Every reply, including that to an unknown route or after a
// panic, is the envelope of reply.go, which maps errors to status codes.
package httpapi

import (
	"net/http"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humagin"
	"github.com/gin-gonic/gin"
	"github.com/sirupsen/logrus"
	"golang.org/x/sync/singleflight"

	"perkwallet/application"
	"perkwallet/domain"
	"perkwallet/ports"
)

// Version is the release, for the OpenAPI document.
type Version string

// API is the HTTP handler.
type API struct {
	http.Handler
	services application.Services
	meter    Meter
	capacity capacity
	log      *logrus.Logger
	engine   *gin.Engine
	huma     huma.API

	database        ports.Database
	readinessChecks singleflight.Group
}

// New builds every route.
func New(services application.Services, db ports.Database, meter Meter, log *logrus.Logger, version Version) *API {
	configureLibraries()
	engine := gin.New()
	engine.RedirectTrailingSlash, engine.ForwardedByClientIP = false, false
	a := &API{Handler: engine, services: services, meter: meter, capacity: newCapacity(), log: log, engine: engine, database: db}
	engine.Use(a.trackRequest, a.handleCORS)
	engine.NoRoute(func(c *gin.Context) { getRequestState(c.Request.Context()).writeError(domain.ErrNotFound) })
	a.huma = humagin.New(engine, newHumaConfig(version))

	a.registerRoutes()
	a.registerHealthRoutes()
	a.registerMetricsRoute()
	a.registerDocsRoutes()
	return a
}

// registerRoutes registers every subject's routes, which are in the file named after the subject.
func (a *API) registerRoutes() {
	a.registerAppRoutes()
	a.registerBackpackRoutes()
	a.registerReconciliationRoutes()
	a.registerBulkRoutes()
	a.registerCatalogRoutes()
	a.registerChatRoutes()
	a.registerCoinRoutes()
	a.registerCorrectionRoutes()
	a.registerEventRoutes()
	a.registerGrantRoutes()
	a.registerPointRoutes()
	a.registerRebateRoutes()
	a.registerRoomRoutes()
	a.registerSinkRoutes()
	a.registerUserRoutes()
	a.registerVipRoutes()
}
