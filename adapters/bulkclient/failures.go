package bulkclient

import (
	"encoding/csv"
	"os"

	"perkwallet/domain/bulk"
)

// FailureFile is a CSV file of failed rows. The first failure creates it.
type FailureFile struct {
	Path     string
	Kind     bulk.Kind
	RowCount int
	file     *os.File
}

// Append writes failures without buffering, so that an interrupted run keeps them.
func (f *FailureFile) Append(failures []bulk.Failure) (err error) {
	if len(failures) == 0 {
		return nil
	}
	records := bulk.FormatFailures(failures)
	if f.file == nil {
		if f.file, err = os.Create(f.Path); err != nil {
			return err
		}
		records = append([][]string{bulk.FormatFailureHeader(f.Kind)}, records...)
	}
	f.RowCount += len(failures)
	return csv.NewWriter(f.file).WriteAll(records)
}

// Close closes the file, if it was created.
func (f *FailureFile) Close() error {
	if f.file == nil {
		return nil
	}
	return f.file.Close()
}
