package bootstrap

import (
	"bytes"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sirupsen/logrus"
)

const (
	// logFlushDelay is how long lines are batched. A write indefinitelyy request would cost as much as the request.
	logFlushDelay = 50 * time.Millisecond
	// maxLogBytesPerLevel bounds the queued lines of each level, so that no level displaces another.
	maxLogBytesPerLevel = 4 << 20
	// logFlushTimeout bounds the flush at exit.
	logFlushTimeout = 2 * time.Second
)

// logSource is what a line is charged to. app is empty for lines that belong to no app.
type logSource struct {
	app   string
	level logrus.Level
}

// logQueue is a bounded buffer in front of a writer that may block. Lines that do not fit are dropped
// and counted. An app may fill half of the space that other apps leave free at a level.
type logQueue struct {
	output       io.Writer
	droppedCount atomic.Int64

	// flushMu serializes writes to output, and guards spare and reportedCount.
	flushMu       sync.Mutex
	spareBuffer   []byte
	reportedCount int64

	mu               sync.Mutex
	lines            []byte
	bytesByLevel     [logrus.TraceLevel + 1]int
	bytesBySource    map[logSource]int
	isFlushScheduled bool
}

func newLogQueue(output io.Writer) *logQueue {
	return &logQueue{output: output, bytesBySource: map[logSource]int{}}
}

// reserveBytes charges one line of size bytes to source, or counts it as dropped and returns false.
func (q *logQueue) reserveBytes(source logSource, size int) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	sourceBytes := q.bytesBySource[source] + size
	if sourceBytes > maxLogBytesPerLevel-q.bytesByLevel[source.level]-size {
		q.droppedCount.Add(1)
		return false
	}
	q.bytesBySource[source] = sourceBytes
	q.bytesByLevel[source.level] += size
	return true
}

// Write queues a line for which reserveBytes has returned true. It never blocks on output.
func (q *logQueue) Write(line []byte) (int, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.lines = append(q.lines, line...)
	if !q.isFlushScheduled {
		q.isFlushScheduled = true
		time.AfterFunc(logFlushDelay, q.flushLines)
	}
	return len(line), nil
}

// flushLines writes the queued lines, followed by a warning if any were dropped since the last one.
func (q *logQueue) flushLines() {
	q.flushMu.Lock()
	defer q.flushMu.Unlock()
	lines := q.swapBuffer(q.spareBuffer[:0])
	q.spareBuffer = lines
	if written, err := q.output.Write(lines); err != nil {
		q.droppedCount.Add(int64(bytes.Count(lines[written:], []byte("\n"))))
		return
	}
	if droppedCount := q.droppedCount.Load(); droppedCount > q.reportedCount {
		_, err := fmt.Fprintf(q.output, `{"time":%q,"level":"warning","msg":"log lines were dropped","dropped_count":%d}`+"\n",
			time.Now().UTC().Format(time.RFC3339Nano), droppedCount-q.reportedCount)
		if err == nil {
			q.reportedCount = droppedCount
		}
	}
}

// swapBuffer replaces the queued lines with empty, and returns them.
func (q *logQueue) swapBuffer(empty []byte) (lines []byte) {
	q.mu.Lock()
	defer q.mu.Unlock()
	lines, q.lines, q.isFlushScheduled = q.lines, empty, false
	clear(q.bytesByLevel[:])
	clear(q.bytesBySource)
	return lines
}

// flushWithTimeout returns once the queued lines are written, or after logFlushTimeout.
func (q *logQueue) flushWithTimeout() {
	flushed := make(chan struct{})
	go func() {
		defer close(flushed)
		q.flushLines()
	}()
	select {
	case <-flushed:
	case <-time.After(logFlushTimeout):
	}
}
