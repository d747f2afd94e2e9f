package console

import (
	"cmp"
	"uuid"

	"perkwallet/domain/audit"
)

// maxDisplayedChanges limits the diff in one table row. The API returns the whole record.
const maxDisplayedChanges = 40

// auditRow is an audit record and its diff.
type auditRow struct {
	audit.Record
	Changes            []change
	OmittedChangeCount int
}

func newAuditPage() *page {
	return &page{
		name: "audit", Title: "Audit log", Description: "Every change that an operator or a manager has made. It cannot be edited.",
		loadData: func(req *pageRequest) (any, error) {
			records, err := req.loadListPage(req.Caller, req.services.Audit.ListRecords)
			return records.Map(func(record audit.Record) auditRow {
				changes := diffProperties(flattenJSON(record.Before), flattenJSON(record.After))
				displayed := min(len(changes), maxDisplayedChanges)
				return auditRow{Record: record, Changes: changes[:displayed], OmittedChangeCount: len(changes) - displayed}
			}), err
		},
	}
}

// GetOperatorName returns the name of the API key with this id, or id itself if it is not a key's.
func (req *pageRequest) GetOperatorName(id string) (string, error) {
	name, isCached := req.keyNames[id]
	if key, parseErr := uuid.Parse(id); !isCached && parseErr == nil {
		var err error
		if name, err = req.services.Keys.GetName(req, req.Caller, key); err != nil {
			return "", err
		}
		req.keyNames[id] = name
	}
	return cmp.Or(name, id), nil
}
