package bulk_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"perkwallet/domain"
	"perkwallet/domain/bulk"
)

func TestCommandIDIsHashedAbove64Characters(t *testing.T) {
	assert.EqualValues(t, "bulk:"+strings.Repeat("b", 59), bulk.DeriveCommandID(strings.Repeat("b", 59)))
	assert.Regexp(t, "^bulk#[0-9a-f]{48}$", bulk.DeriveCommandID(strings.Repeat("b", 60)))
}

func TestStoredBatchesThatDifferByCaseNeedTheExactSpelling(t *testing.T) {
	records := []bulk.BatchRecord{{BatchID: "spring"}, {BatchID: "Spring"}}
	id, err := bulk.ResolveBatchID("Spring", records)
	assert.NoError(t, err)
	assert.EqualValues(t, "Spring", id)
	_, err = bulk.ResolveBatchID("SPRING", records)
	assert.ErrorIs(t, err, domain.ErrInvalid)
}
