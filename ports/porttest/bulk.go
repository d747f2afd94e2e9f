package porttest

import (
	"github.com/stretchr/testify/require"

	"perkwallet/domain"
	"perkwallet/domain/bulk"
	"perkwallet/ports"
)

// CheckBatchStore checks a ports.BatchStore.
func CheckBatchStore(f Fixture, store ports.BatchStore) {
	var records []bulk.BatchRecord
	for _, id := range []domain.CommandID{"A", "B", "C", "D", "E", "a"} {
		record := bulk.BatchRecord{BatchID: id, FoldedID: bulk.FoldBatchID(id), Kind: bulk.Grants, OperatorID: "root", CreatedAtMs: now}
		f.requireCommit(func(tx ports.Tx) { store.AddBatchIfAbsent(tx, record) })
		records = append(records, record)
	}
	require.Equal(f, records[:1], readSnapshot(f, func(b ports.Batch, into *[]bulk.BatchRecord) { store.LoadBatches(b, "a", into) }))
	require.Equal(f, copyReversed(records[:5]), listAll(f, store.ListBatches))
	require.Empty(f, listAll(f.switchApp(), store.ListBatches))
}
