package console

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/csv"
	"html/template"
	"io"
	"slices"

	"perkwallet/application/importer"
	"perkwallet/domain"
	"perkwallet/domain/bulk"
	"perkwallet/ports"
	"perkwallet/ports/paging"
)

// The limits of a preview's tables.
const (
	maxPreviewRows     = 8
	maxPreviewFailures = 200
)

// uploadResult is the result of applying a file, or of a dry run.
type uploadResult struct {
	bulk.Report
	Kind            bulk.Kind
	DryRun          bool
	PreviewRows     []bulk.Row
	PreviewFailures []bulk.Failure
	// Content is the base64 file, which the confirmation posts again because instances are stateless.
	Content string
	// FailuresURL is a data: URL of the whole failures file, for the same reason.
	FailuresURL template.URL
}

// bulkPageData is the upload form's values and the earlier batches.
type bulkPageData struct {
	BatchID, Kind string
	Batches       paging.Page[bulk.BatchRecord]
}

func loadBulkPage(req *pageRequest) (any, error) {
	batches, err := req.loadListPage(req.Caller, req.services.Importer.ListBatches)
	return bulkPageData{
		BatchID: cmp.Or(req.form.Get("batch_id"), req.query.Get("batch_id")), Kind: cmp.Or(req.form.Get("kind"), req.query.Get("kind")), Batches: batches,
	}, err
}

func newBulkPage() *page {
	return &page{
		name: "bulk", Title: "Bulk files", Description: "Run a campaign, or bring members over from another system. You see a preview first.",
		maxFormBytes: 2 * bulk.MaxBytes,
		loadData:     loadBulkPage,
		actions:      map[string]*action{"upload": {Title: "Preview", isInline: true, run: uploadFile, loadFields: newStaticFieldLoader(field{Name: "batch_id"}, field{Name: "kind"})}},
	}
}

func uploadFile(req *pageRequest) error {
	batch, err := req.decodeForm[importer.Batch]()
	if err != nil {
		return err
	}
	content, err := req.readUploadedFile()
	if err != nil {
		return err
	}
	batch.DryRun = !req.form.Has("confirm")
	chunk, err := req.services.BulkFiles.ParseFile(req, content, ports.BulkFileOptions{Kind: batch.Kind})
	if err != nil {
		return err
	}
	sample := slices.Clone(chunk.Rows[:min(len(chunk.Rows), maxPreviewRows)]) // Apply sorts the rows.
	report, err := req.services.Importer.ApplyBatch(req, req.Caller, batch, chunk)
	if err != nil {
		return err
	}
	result := uploadResult{Report: report, Kind: batch.Kind, DryRun: batch.DryRun, PreviewFailures: report.Failed[:min(len(report.Failed), maxPreviewFailures)]}
	if batch.DryRun {
		result.Content, result.PreviewRows = base64.RawURLEncoding.EncodeToString(content), sample
	}
	result.FailuresURL, err = encodeFailuresURL(batch.Kind, report.Failed)
	req.ActionResult = result
	return err
}

func encodeFailuresURL(kind bulk.Kind, failures []bulk.Failure) (template.URL, error) {
	var file bytes.Buffer
	err := csv.NewWriter(&file).WriteAll(append([][]string{bulk.FormatFailureHeader(kind)}, bulk.FormatFailures(failures)...))
	return template.URL("data:text/csv;charset=utf-8;base64," + base64.StdEncoding.EncodeToString(file.Bytes())), err //nolint:gosec // The media type is fixed, and the payload is base64.
}

// readUploadedFile returns the multipart file, or else the content field that a preview posted.
func (req *pageRequest) readUploadedFile() ([]byte, error) {
	reader := base64.NewDecoder(base64.RawURLEncoding, bytes.NewBufferString(req.form.Get("content")))
	if file, _, err := req.httpRequest.FormFile("file"); err == nil {
		defer func() { _ = file.Close() }()
		reader = file
	}
	content, err := io.ReadAll(reader)
	switch {
	case err != nil || len(content) == 0:
		return nil, domain.NewInvalidError("file", "is missing or empty")
	case len(content) > bulk.MaxBytes:
		return nil, domain.ErrTooLarge.WithMessagef("the file must be at most %d bytes", bulk.MaxBytes)
	}
	return content, nil
}
