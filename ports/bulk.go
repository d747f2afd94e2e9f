package ports

import (
	"context"

	"perkwallet/domain/bulk"
	"perkwallet/ports/paging"
)

// BulkFileOptions says how to read a bulk file.
type BulkFileOptions struct {
	Kind bulk.Kind
	// Encoding is a WHATWG encoding label, or empty for UTF-8. A byte-order mark overrides it.
	Encoding string
	// Columns holds THEIRS=OURS mappings of column names. An empty OURS ignores the column.
	Columns []string
}

// BulkFileParser parses the files of requests.
type BulkFileParser interface {
	// ParseFile returns every row of a CSV file or workbook of at most bulk.MaxRows rows.
	// An error means that the file as a whole is invalid, and that no row may be applied.
	ParseFile(ctx context.Context, content []byte, options BulkFileOptions) (bulk.Chunk, error)
}

// BatchStore records the bulk batches that have run.
type BatchStore interface {
	// AddBatchIfAbsent does nothing if a record has the same FoldedID and Variant, even a concurrent transaction's.
	AddBatchIfAbsent(b Batch, record bulk.BatchRecord)
	// LoadBatches reads the records that have foldedID.
	LoadBatches(b Batch, foldedID string, into *[]bulk.BatchRecord)
	// ListBatches reads a page of records, newest first.
	ListBatches(b Batch, page paging.PageRequest, into *paging.Page[bulk.BatchRecord])
}
