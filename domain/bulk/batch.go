package bulk

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"perkwallet/domain"
)

// maxCommandIDLength is fixed by stored idempotency keys, and does not follow the limit on other command ids.
const maxCommandIDLength = 64

// DeriveCommandID returns the idempotency key of a batch's rows. Keys are scoped by user, so all rows share it.
func DeriveCommandID(batchID string) domain.CommandID {
	if id := "bulk:" + batchID; len(id) <= maxCommandIDLength {
		return domain.CommandID(id)
	}
	sum := sha256.Sum256([]byte(batchID))
	return domain.CommandID(fmt.Sprintf("bulk#%x", sum[:24]))
}

// BatchRecord describes the first run of a batch.
type BatchRecord struct {
	BatchID domain.CommandID
	// FoldedID is BatchID in lower case.
	FoldedID string
	// Variant is 0, except in storage format 1's batches that share a FoldedID, which are numbered by age.
	Variant     int
	Kind        Kind
	OperatorID  string
	CreatedAtMs domain.Millis
}

// FoldBatchID returns the form in which batch ids are compared.
func FoldBatchID(id domain.CommandID) string { return strings.ToLower(string(id)) }

// ResolveBatchID returns the spelling under which the rows of batch id are stored. records holds
// the batches whose FoldedID is that of id.
func ResolveBatchID(id domain.CommandID, records []BatchRecord) (domain.CommandID, error) {
	var storedIDs []domain.CommandID
	for _, record := range records {
		if record.BatchID == id {
			return id, nil
		}
		storedIDs = append(storedIDs, record.BatchID)
	}
	switch len(storedIDs) {
	case 0:
		return id, nil
	case 1:
		return storedIDs[0], nil
	}
	return "", domain.NewInvalidError("batch_id", "%q differs only by case from the batches %q: use one of them, or a new name", id, storedIDs)
}
