package httpapi

import (
	"context"

	"perkwallet/application/importer"
	"perkwallet/domain"
	"perkwallet/domain/bulk"
	"perkwallet/ports"
)

func (a *API) registerBulkRoutes() {
	a.registerRoute(route{pattern: "POST /v1/admin/bulk/{batch_id}", operationID: "applyBulkFile", tag: "Corrections", maxBodyBytes: bulk.MaxBytes,
		summary: "Import members or run a campaign, from a CSV or .xlsx file of up to 10,000 rows"},
		func(ctx context.Context, caller domain.RequestContext, input bulkFileInput) (bulk.Report, error) {
			chunk, err := a.services.BulkFiles.ParseFile(ctx, input.RawBody, ports.BulkFileOptions{Kind: input.Kind, Encoding: input.Encoding, Columns: input.Columns})
			if err != nil {
				return bulk.Report{}, err
			}
			return a.services.Importer.ApplyBatch(ctx, caller, input.Batch, chunk)
		})
}

type bulkFileInput struct {
	importer.Batch
	Encoding string   `query:"encoding" maxLength:"40" example:"utf-8" doc:"The CSV file's encoding, such as gbk. By default UTF-8, or what a byte-order mark says."`
	Columns  []string `query:"column,explode" maxItems:"200" doc:"THEIRS=OURS reads the file's column THEIRS as OURS, or ignores it if OURS is empty. Repeatable."`
	RawBody  []byte   `contentType:"text/csv"`
}
