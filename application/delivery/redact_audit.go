package delivery

import (
	"strings"

	"perkwallet/domain/audit"
	"perkwallet/ports/sink"
)

// RedactSinkURLs is the auditlog.Redactor that reduces the URLs in a sink's records to scheme and host.
func RedactSinkURLs(record audit.Record) audit.Record {
	if strings.HasPrefix(record.Action, "sink.") {
		record.Before, record.After = sink.RedactAuditJSON(record.Before), sink.RedactAuditJSON(record.After)
	}
	return record
}
