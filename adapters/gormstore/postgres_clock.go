package gormstore

import (
	"sync"
	"time"

	"perkwallet/domain"
)

// databaseTimeSQL is the server's time in epoch microseconds. It is an extra column of statements that are sent anyway.
const databaseTimeSQL = "(date_part('epoch', clock_timestamp()) * 1000000)::int8"

var processStart = time.Now()

func readMonotonicClock() time.Duration { return time.Since(processStart) }

// databaseClock tracks the server's clock as an offset from the process's monotonic clock, so the
// host's wall clock plays no part. Once a reading has been observed, now is not earlier than it unless
// the server's clock has been set back.
type databaseClock struct {
	mu     sync.Mutex
	offset time.Duration
}

// recordSample takes a reading that the server made between sentAt and this call. That bounds the offset on
// both sides, and the offset moves only as far as the bounds require: a delayed reply changes nothing.
func (c *databaseClock) recordSample(databaseMicros int64, sentAt time.Duration) {
	reading := time.Duration(databaseMicros) * time.Microsecond
	lowerBound, upperBound := reading-readMonotonicClock(), reading-sentAt
	c.mu.Lock()
	defer c.mu.Unlock()
	c.offset = min(max(c.offset, lowerBound), upperBound)
}

// newObserver returns the reader of a result whose first column is databaseTimeSQL and whose second is ignored.
// It must be called before the statement is sent.
func (c *databaseClock) newObserver() func(rowScanner) error {
	sentAt := readMonotonicClock()
	return func(row rowScanner) error {
		var databaseMicros int64
		err := row.Scan(&databaseMicros, nil)
		if err == nil {
			c.recordSample(databaseMicros, sentAt)
		}
		return err
	}
}

func (c *databaseClock) getTime() domain.Millis {
	c.mu.Lock()
	defer c.mu.Unlock()
	return domain.Millis((readMonotonicClock() + c.offset).Milliseconds())
}
