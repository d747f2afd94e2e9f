package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"slices"
	"strconv"
	"time"
	"uuid"

	"github.com/tidwall/gjson"
)

// conn is one keep-alive HTTP/1.1 connection. It shares two cores with the service, so it implements
// the protocol itself: net/http's client would use as much CPU as the server.
type conn struct {
	*fixture
	socket  net.Conn
	reader  *bufio.Reader
	random  *rand.Rand
	request []byte
	// response is the last response's body.
	response []byte
}

// dial opens the nth connection. Connections are assigned to instances round-robin.
func (f *fixture) dial(ctx context.Context, n int, lifetime time.Duration) (*conn, error) {
	c, err := (&net.Dialer{}).DialContext(ctx, "tcp", f.instances[n%len(f.instances)].address)
	if err != nil {
		return nil, err
	}
	return &conn{fixture: f, socket: c, reader: bufio.NewReaderSize(c, 32<<10), random: rand.New(rand.NewPCG(uint64(time.Now().UnixNano()), uint64(n)))},
		c.SetDeadline(time.Now().Add(lifetime))
}

// sendRequest returns an error unless the response status is 200. credential is complete header lines.
func (c *conn) sendRequest(method, path, credential, body string) error {
	c.request = append(c.request[:0], method...)
	for _, part := range []string{" ", path, " HTTP/1.1\r\nHost: bench\r\n", credential} {
		c.request = append(c.request, part...)
	}
	if body != "" {
		c.request = append(c.request, "Content-Type: application/json\r\nContent-Length: "...)
		c.request = append(strconv.AppendInt(c.request, int64(len(body)), 10), "\r\n"...)
	}
	c.request = append(append(c.request, "\r\n"...), body...)
	if _, err := c.socket.Write(c.request); err != nil {
		return err
	}
	succeeded, err := c.readResponse()
	if err == nil && !succeeded {
		err = fmt.Errorf("%s %s: %.300s", method, path, c.response)
	}
	return err
}

func (c *conn) readResponse() (succeeded bool, err error) {
	line, err := c.reader.ReadSlice('\n')
	succeeded = bytes.HasPrefix(line, []byte("HTTP/1.1 200"))
	length := -1
	for err == nil && len(line) > 2 {
		if value, ok := bytes.CutPrefix(line, []byte("Content-Length: ")); ok {
			length, _ = strconv.Atoi(string(bytes.TrimSpace(value)))
		}
		line, err = c.reader.ReadSlice('\n')
	}
	if err != nil || length < 0 {
		return false, errors.Join(err, errors.New("no response with a Content-Length header"))
	}
	c.response = slices.Grow(c.response[:0], length)[:length]
	_, err = io.ReadFull(c.reader, c.response)
	return succeeded, err
}

// fetchPage gets a page with client, which unlike conn supports chunked responses.
func (f *fixture) fetchPage(ctx context.Context, client *http.Client, path string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+f.instances[0].address+path, nil)
	if err != nil {
		return nil, err
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	return io.ReadAll(response.Body)
}

// getField returns the value at path in the last response's data.
func (c *conn) getField(path string) string { return gjson.GetBytes(c.response, "data."+path).String() }

func (c *conn) pickUser() *user { return &c.users[c.random.IntN(len(c.users))] }

// newID returns a random UUID, as clients should send. Sequential ids would understate the cost of index inserts.
func (c *conn) newID() string {
	var id uuid.UUID
	binary.BigEndian.PutUint64(id[:8], c.random.Uint64())
	binary.BigEndian.PutUint64(id[8:], c.random.Uint64())
	return id.String()
}
