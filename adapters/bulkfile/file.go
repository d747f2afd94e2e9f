// Package bulkfile reads the CSV files and .xlsx workbooks of member imports and campaigns.
//
// It makes two passes. The first validates the encoding and structure of the whole file, and determines
// each column's number and date format; its errors reject the file before any row is applied. The second
// returns every row, as valid or as a failure, and no user_id twice. An ambiguous value is never guessed.
package bulkfile

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"hash/crc32"
	"io"
	"iter"
	"slices"
	"sync"

	"perkwallet/domain"
	"perkwallet/domain/bulk"
	"perkwallet/ports"
)

// Limits bounds a file. A worksheet larger than inMemoryBytes is unpacked to a temporary file.
type Limits struct{ rowCount, unpackedBytes, inMemoryBytes int64 }

// CommandLimits are the limits of `perkwallet bulk`.
var CommandLimits = Limits{rowCount: 100_000_000, unpackedBytes: 512 << 20, inMemoryBytes: 1 << 20}

// record is one row of a file. err is a quoting error that affects this row only.
type record struct {
	line     int
	cells    []string
	isHeader bool
	err      error
}

// File is a bulk file that has passed validation.
type File struct {
	RowCount       int64
	IgnoredColumns []string
	Close          func() error // removes a workbook's temporary files

	records     iter.Seq2[record, error] // iterated once for each pass
	workbook    *workbook                // nil for CSV
	columns     columnMapping
	tables      map[int]*table // by the line of the header
	rowErrors   map[int]error  // by line: titles and totals rows
	idChecksums []uint32       // of every row, sorted: only a user_id whose checksum repeats can be a duplicate
}

// Open makes the first pass. content must stay readable and unchanged until Close.
func Open(ctx context.Context, content *io.SectionReader, options ports.BulkFileOptions, limits Limits) (_ *File, err error) {
	f := &File{records: func(func(record, error) bool) {}, Close: func() error { return nil }, tables: map[int]*table{}, rowErrors: map[int]error{}}
	if f.columns, err = newColumnMapping(options); err != nil {
		return nil, err
	}
	switch signature, _ := io.ReadAll(io.NewSectionReader(content, 0, int64(len(zipSignature)))); string(signature) {
	case oleSignature:
		err = domain.NewInvalidError("file", `is an .xls or password-protected workbook: save it as .xlsx with no password, or as "CSV UTF-8"`)
	case zipSignature:
		err = f.openWorkbook(content, limits)
	default:
		err = f.openCSV(content, options.Encoding)
	}
	if err == nil {
		err = f.validateRecords(ctx, limits.rowCount)
	}
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

// ReadChunks makes the second pass. It passes onChunk chunks of rowCount rows, and then a shorter one, which may be empty.
func (f *File) ReadChunks(rowCount int, onChunk func(bulk.Chunk) error) error {
	firstLines := map[[12]byte]int32{} // keyed by a hash, so that memory does not depend on the ids' length
	chunk := bulk.Chunk{IgnoredColumns: f.IgnoredColumns}
	var current *table
	for r, err := range f.records {
		if err != nil {
			return err
		} else if current = cmp.Or(f.tables[r.line], current); r.isHeader || current == nil {
			continue
		}
		row, err := current.parseRow(r)
		// An invalid row also claims its user_id, so that correcting it cannot make an applied row the duplicate.
		hash, checksum := sha256.Sum256([]byte(row.UserID)), crc32.ChecksumIEEE([]byte(row.UserID))
		nextIndex, _ := slices.BinarySearch(f.idChecksums, checksum)
		if line, isDuplicate := firstLines[[12]byte(hash[:])]; isDuplicate {
			err = bulk.ErrDuplicateUser.WithMessagef("the user is also on line %d", line)
		} else if nextIndex++; row.UserID != "" && f.rowErrors[r.line] == nil && nextIndex < len(f.idChecksums) && f.idChecksums[nextIndex] == checksum {
			firstLines[[12]byte(hash[:])] = int32(r.line) //nolint:gosec // The line is used only in a message.
		}
		if chunk.AddRow(row, cmp.Or(f.rowErrors[r.line], err)); chunk.CountRows() == rowCount {
			if err := onChunk(chunk); err != nil {
				return err
			}
			chunk.Rows, chunk.Failed = nil, nil
		}
	}
	return onChunk(chunk)
}

// Parser implements ports.BulkFileParser. It holds one unpacked workbook in memory at a time.
type Parser struct{ workbookMutex sync.Mutex }

func (p *Parser) ParseFile(ctx context.Context, content []byte, options ports.BulkFileOptions) (chunk bulk.Chunk, err error) {
	if bytes.HasPrefix(content, []byte(zipSignature)) {
		p.workbookMutex.Lock()
		defer p.workbookMutex.Unlock()
	}
	f, err := Open(ctx, io.NewSectionReader(bytes.NewReader(content), 0, int64(len(content))), options, Limits{rowCount: bulk.MaxRows, unpackedBytes: 32 << 20, inMemoryBytes: 32 << 20})
	if err != nil {
		return chunk, err
	}
	err = f.ReadChunks(bulk.MaxRows+1, func(all bulk.Chunk) error { chunk = all; return nil })
	return chunk, errors.Join(err, f.Close())
}
