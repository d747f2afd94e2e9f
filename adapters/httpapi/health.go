package httpapi

import (
	"context"
	"net/http"
	"reflect"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/gin-gonic/gin"

	"perkwallet/domain"
)

const readinessTimeout = 2 * time.Second

type health struct {
	Status string `json:"status"`
}

func (a *API) describeProbe(path, id, summary string, domainErrors ...*domain.Error) {
	document := a.huma.OpenAPI()
	responses := newErrorResponses(domainErrors)
	responses["200"] = newEnvelopeResponse("Yes.", []any{"OK"}, document.Components.Schemas.Schema(reflect.TypeFor[health](), true, ""))
	document.AddOperation(&huma.Operation{
		Method: http.MethodGet, Path: path, OperationID: id, Summary: summary, Tags: []string{"Health"},
		Security: []map[string][]string{}, Responses: responses,
	})
}

func (a *API) registerHealthRoutes() {
	a.describeProbe("/healthz", "getHealth", "Ask whether the process is alive", domain.ErrInvalid)
	a.describeProbe("/readyz", "getReadiness", "Ask whether the database answers", domain.ErrInvalid, domain.ErrUnavailable)
	a.engine.GET("/healthz", func(c *gin.Context) {
		getRequestState(c.Request.Context()).writeResult(health{Status: "alive"}, nil)
	})
	a.engine.GET("/readyz", func(c *gin.Context) {
		getRequestState(c.Request.Context()).writeResult(health{Status: "ready"}, a.CheckReadiness(c.Request.Context()))
	})
}

// CheckReadiness returns the error that /readyz answers with, or nil. The probes need no credential, so
// concurrent checks share one query.
func (a *API) CheckReadiness(ctx context.Context) error {
	_, err, _ := a.readinessChecks.Do("", func() (any, error) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), readinessTimeout)
		defer cancel()
		return nil, a.database.Ping(ctx)
	})
	if err != nil {
		return domain.ErrUnavailable.WithMessagef("the database does not accept writes").WithCause(err)
	}
	return nil
}
