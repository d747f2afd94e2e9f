package gormstore

import (
	"perkwallet/domain/event"
	"perkwallet/domain/reconciliation"
	"perkwallet/ports"
)

// fromNewestCounter selects the app's counter row from the end of its index, without visiting the old row
// versions that an open snapshot retains.
const fromNewestCounter = " FROM event_counters WHERE app_code = $1 ORDER BY last_seq DESC LIMIT 1"

// whereCounter finds that row for an update. It has >= so that it still matches after waiting for another writer.
const whereCounter = " WHERE app_code = $1 AND last_seq >= (SELECT last_seq" + fromNewestCounter + ")"

var (
	events        = newTable(newEventModel, eventModel.toDomain).withRank(rankEvents)
	eventCounters = newView(eventCounterModel.toDomain)
)

// buildEventInsert takes an event's Seq as its offset below the counter, which has just been raised past all of them.
func buildEventInsert(d dialect) rowTemplate {
	return events.buildInsert(d, map[string]string{"seq": "(SELECT last_seq" + fromNewestCounter + ") - %s"})
}

// Events implements ports.EventStore.
type Events struct{}

// AddEvents numbers events from a counter row, not a sequence: the row's lock lasts until the commit,
// and a rollback leaves no gap.
func (Events) AddEvents(b ports.Batch, added []event.Event) {
	for i := range added {
		added[i].Seq = int64(len(added) - 1 - i)
	}
	unwrapTx(b).queueExec(rankEvents, "UPDATE event_counters SET last_seq = last_seq + $2"+whereCounter, len(added))
	events.queueWrite(b, "insert", added, buildEventInsert)
}

func (Events) LoadEvents(b ports.Batch, after int64, limit int, into *[]event.Event) {
	events.loadAll(b, events.newQueryWhere(b, "seq > ?", after).Order("seq").Limit(limit), into)
}

func (Events) LoadSeqRange(b ports.Batch, into *event.SeqRange) {
	unwrapTx(b).queueQuery(0, "SELECT pruned_seq, last_seq"+fromNewestCounter, scanInto(&into.PrunedSeq, &into.LastSeq))
}

func (Events) ScanEvents(b ports.Batch, scan event.Scan, into *[]event.Event) {
	query := events.newQueryWhere(b, "seq > ? AND seq <= ?", scan.After, scan.GetUpperBound())
	if len(scan.Types) > 0 {
		types := make([]string, len(scan.Types))
		for i, t := range scan.Types {
			types[i] = string(t)
		}
		query = query.Where("type IN ?", types)
	}
	events.loadAll(b, query.Order("seq").Limit(scan.Limit), into)
}

// PruneEvents updates the counter last, since every command of the app waits for that row. The
// lower bound skips the dead tuples of earlier deletions.
func (Events) PruneEvents(b ports.Batch, through int64) {
	unwrapTx(b).queueExec(rankAfterRows, `DELETE FROM events
		WHERE app_code = $1 AND seq > (SELECT pruned_seq FROM event_counters WHERE app_code = $1) AND seq <= $2`, through)
	unwrapTx(b).queueExec(rankEvents, "UPDATE event_counters SET pruned_seq = $2"+whereCounter+" AND pruned_seq < $2", through)
}

func (Events) listChecks(*tx) []check {
	return []check{{appScope, "SELECT '" + string(reconciliation.EventFeed) + `', '', '',
			event_count || ' events are stored, up to seq ' || max_seq || ', and the counter says ' || (pruned_seq + 1) || ' to ' || last_seq
		FROM (SELECT count(*) AS event_count, coalesce(max(seq), 0) AS max_seq FROM events WHERE app_code = $1) AS feed,
			(SELECT coalesce(max(pruned_seq), 0) AS pruned_seq, coalesce(max(last_seq), 0) AS last_seq FROM event_counters WHERE app_code = $1) AS counter
		WHERE event_count <> last_seq - pruned_seq OR max_seq > last_seq`}}
}
