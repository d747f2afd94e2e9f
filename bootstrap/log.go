package bootstrap

import (
	"encoding/json/jsontext"
	"fmt"
	"os"
	"os/signal"
	"strconv"
	"syscall"
	"time"

	"github.com/sirupsen/logrus"
)

// maxLogFieldBytes truncates a message or a field's value. It leaves room for a stack trace.
const maxLogFieldBytes = 16 << 10

// NewLogger returns the logger, which writes JSON lines to standard error without ever blocking its
// caller, and a function that flushes it.
func NewLogger(config Config) (log *logrus.Logger, flush func()) {
	signal.Ignore(syscall.SIGPIPE) // Otherwise a write to standard error whose reader has exited ends the process.
	queue := newLogQueue(os.Stderr)
	log = newQueuedLogger(queue)
	if level, err := logrus.ParseLevel(config.LogLevel); err == nil {
		log.SetLevel(level)
	}
	return log, queue.flushWithTimeout
}

func newQueuedLogger(queue *logQueue) *logrus.Logger {
	log := logrus.New()
	log.SetOutput(queue)
	log.SetFormatter(quotaFormatter{queue})
	log.SetNoLock() // queue has its own
	return log
}

// jsonLinesFormatter is logrus's JSON format in UTC, without the copy and the sort of every entry's fields.
type jsonLinesFormatter struct{}

func (jsonLinesFormatter) Format(entry *logrus.Entry) ([]byte, error) {
	line := entry.Time.UTC().AppendFormat(append(entry.Buffer.AvailableBuffer(), `{"time":"`...), time.RFC3339Nano)
	line = appendText(append(line, `","level":`...), entry.Level.String())
	line = appendText(append(line, `,"msg":`...), entry.Message)
	for name, value := range entry.Data {
		line = append(appendText(append(line, ','), name), ':')
		switch value := value.(type) {
		case int:
			line = strconv.AppendInt(line, int64(value), 10)
		case int64:
			line = strconv.AppendInt(line, value, 10)
		case string:
			line = appendText(line, value)
		default:
			line = appendText(line, fmt.Sprint(value))
		}
	}
	_, err := entry.Buffer.Write(append(line, "}\n"...))
	return entry.Buffer.Bytes(), err
}

func appendText(line []byte, text string) []byte {
	line, _ = jsontext.AppendQuote(line, text[:min(len(text), maxLogFieldBytes)]) // Its error says that it replaced bytes that were not UTF-8.
	return line
}

// quotaFormatter formats an entry as a JSON line, or as nothing if the queue has no room for it.
type quotaFormatter struct{ queue *logQueue }

func (f quotaFormatter) Format(entry *logrus.Entry) ([]byte, error) {
	line, err := jsonLinesFormatter{}.Format(entry)
	app, _ := entry.Data["app"].(string)
	if !f.queue.reserveBytes(logSource{app: app, level: entry.Level}, len(line)) {
		return nil, err
	}
	return line, err
}
