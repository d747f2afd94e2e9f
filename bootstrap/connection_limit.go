package bootstrap

import (
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// maxConnections bounds each address's open connections.
	maxConnections = 4096
	// minIdleTime protects a connection that is new, or between two requests, from eviction.
	minIdleTime = time.Second
	// evictionInterval is how often a waiting connection looks for an idle one to evict.
	evictionInterval = 100 * time.Millisecond
)

// limitListener bounds the open connections. At the limit a new connection evicts the longest idle
// one, so idle connections cannot exclude a client. It waits if none is idle.
type limitListener struct {
	net.Listener
	slots       chan struct{}
	connections sync.Map // a set of *limitedConn
	createdAt   time.Time
	closed      chan struct{}
	closeOnce   sync.Once
}

func newLimitListener(listener net.Listener, limit int) *limitListener {
	return &limitListener{Listener: listener, slots: make(chan struct{}, limit), createdAt: time.Now(), closed: make(chan struct{})}
}

func (l *limitListener) Accept() (net.Conn, error) {
	accepted, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	if !l.acquireSlot() {
		_ = accepted.Close()
		return nil, net.ErrClosed
	}
	conn := &limitedConn{Conn: accepted, listener: l}
	conn.recordActivity()
	l.connections.Store(conn, nil)
	return conn, nil
}

func (l *limitListener) Close() error {
	l.closeOnce.Do(func() { close(l.closed) })
	return l.Listener.Close()
}

// acquireSlot returns false if the listener is closed first.
func (l *limitListener) acquireSlot() bool {
	for {
		if len(l.slots) == cap(l.slots) {
			l.evictLongestIdle()
		}
		select {
		case l.slots <- struct{}{}:
			return true
		case <-l.closed:
			return false
		case <-time.After(evictionInterval):
		}
	}
}

func (l *limitListener) evictLongestIdle() {
	var longestIdle *limitedConn
	cutoff := int64(time.Since(l.createdAt) - minIdleTime)
	for key := range l.connections.Range {
		conn := key.(*limitedConn)
		if activeAt := conn.activeAt.Load(); activeAt <= cutoff && !conn.isBusy.Load() {
			longestIdle, cutoff = conn, activeAt
		}
	}
	if longestIdle != nil {
		_ = longestIdle.Close()
	}
}

// limitedConn holds one of its listener's slots until it is closed.
type limitedConn struct {
	net.Conn
	listener *limitListener
	// activeAt is the time of the last read or HTTP reply, in nanoseconds since listener.createdAt.
	activeAt atomic.Int64
	// isBusy is true during an HTTP request, which may take minutes. gRPC calls are short reads, and do not set it.
	isBusy atomic.Bool
}

func (c *limitedConn) recordActivity() { c.activeAt.Store(int64(time.Since(c.listener.createdAt))) }

func (c *limitedConn) Read(buffer []byte) (int, error) {
	byteCount, err := c.Conn.Read(buffer)
	if byteCount > 0 {
		c.recordActivity()
	}
	return byteCount, err
}

func (c *limitedConn) Close() error {
	err := c.Conn.Close()
	if _, wasOpen := c.listener.connections.LoadAndDelete(c); wasOpen {
		<-c.listener.slots
	}
	return err
}

// trackConnState is the http.Server.ConnState hook that protects in-flight requests from eviction.
func trackConnState(conn net.Conn, state http.ConnState) {
	if limited, ok := conn.(*limitedConn); ok {
		limited.recordActivity()
		limited.isBusy.Store(state == http.StateActive)
	}
}
