package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync"

	"golang.org/x/net/http2"
	"golang.org/x/net/http2/hpack"
	"google.golang.org/protobuf/proto"

	"perkwallet/adapters/grpcapi"
	"perkwallet/e2e/testenv"
)

var (
	grpcCheckMeasurement = measureGRPC(grpcapi.Vip_CheckVipBenefit_FullMethodName, func(user string) (request, response proto.Message) {
		return &grpcapi.CheckVipBenefitRequest{UserId: user, BenefitCode: "anti_kick"}, &grpcapi.CheckVipBenefitResponse{}
	})
	grpcStateMeasurement = measureGRPC(grpcapi.Vip_GetMyVip_FullMethodName, func(user string) (request, response proto.Message) {
		return &grpcapi.GetMyVipRequest{UserId: user}, &grpcapi.GetMyVipResponse{}
	})
)

// measureGRPC invokes method from all workers over one shared connection, as a backend would.
func measureGRPC(method string, newMessages func(user string) (request, response proto.Message)) measurement {
	return func(ctx context.Context, f *fixture) (result, error) {
		port, err := testenv.FindFreePort()
		if err != nil {
			return result{}, err
		}
		address := fmt.Sprint("127.0.0.1:", port)
		return withSettings(func(ctx context.Context, f *fixture) (result, error) {
			socket, err := (&net.Dialer{}).DialContext(ctx, "tcp", address)
			if err != nil {
				return result{}, err
			}
			channel := newGRPCClient(socket, method, strings.TrimSpace(strings.TrimPrefix(f.backend, "Authorization:")))
			defer channel.close()
			return f.runTimedLoad(ctx, func(c *conn, _ int) error { return channel.invokeMethod(newMessages(c.pickUser().id)) }), nil
		}, "PERKWALLET_GRPC_LISTEN="+address)(ctx, f)
	}
}

// grpcClient is a minimal gRPC client. Like conn, it implements the protocol itself, because grpc-go's
// client would use as much CPU as the server.
type grpcClient struct {
	socket  net.Conn
	writer  *bufio.Writer
	framer  *http2.Framer
	headers []hpack.HeaderField
	// writes is consumed by one goroutine, which flushes when the queue is empty.
	writes       chan func()
	closed       chan struct{}
	waitGroup    sync.WaitGroup
	pendingCalls sync.Map // stream id to chan []byte

	headerBlock  bytes.Buffer
	encoder      *hpack.Encoder
	nextStreamID uint32
}

func newGRPCClient(socket net.Conn, method, credential string) *grpcClient {
	c := &grpcClient{socket: socket, writer: bufio.NewWriter(socket), writes: make(chan func(), 1024), closed: make(chan struct{}), nextStreamID: 1}
	c.framer, c.encoder = http2.NewFramer(c.writer, bufio.NewReaderSize(socket, 32<<10)), hpack.NewEncoder(&c.headerBlock)
	c.headers = []hpack.HeaderField{
		{Name: ":method", Value: "POST"}, {Name: ":scheme", Value: "http"}, {Name: ":authority", Value: "bench"},
		{Name: ":path", Value: method},
		{Name: "content-type", Value: "application/grpc"}, {Name: "te", Value: "trailers"}, {Name: "authorization", Value: credential},
	}
	c.writes <- func() {
		_, _ = c.writer.WriteString(http2.ClientPreface)
		_ = c.framer.WriteSettings()
		_ = c.framer.WriteWindowUpdate(0, 1<<30) // more than a run receives
	}
	c.waitGroup.Go(c.runWriteLoop)
	c.waitGroup.Go(c.runReadLoop)
	return c
}

func (c *grpcClient) close() {
	_ = c.socket.Close()
	c.waitGroup.Wait()
}

// runWriteLoop ignores errors: runReadLoop gets the same socket error, and fails every call.
func (c *grpcClient) runWriteLoop() {
	for {
		select {
		case write := <-c.writes:
			if write(); len(c.writes) == 0 {
				_ = c.writer.Flush()
			}
		case <-c.closed:
			return
		}
	}
}

// runReadLoop passes each call its response message, or nil if the stream ends without one, as on an error.
func (c *grpcClient) runReadLoop() {
	defer close(c.closed)
	for {
		frame, err := c.framer.ReadFrame()
		if err != nil {
			return
		}
		var message []byte
		switch frame := frame.(type) {
		case *http2.DataFrame:
			message = bytes.Clone(frame.Data())
		case *http2.HeadersFrame:
			if !frame.StreamEnded() {
				continue
			}
		}
		if responses, waiting := c.pendingCalls.LoadAndDelete(frame.Header().StreamID); waiting {
			responses.(chan []byte) <- message
		}
	}
}

// prefixBytes is the size of a message's prefix: a compression flag and the length.
const prefixBytes = 5

func (c *grpcClient) invokeMethod(message, response proto.Message) error {
	request, err := proto.MarshalOptions{}.MarshalAppend(make([]byte, prefixBytes, 64), message)
	if err != nil {
		return err
	}
	binary.BigEndian.PutUint32(request[1:], uint32(len(request)-prefixBytes))
	responses := make(chan []byte, 1)
	select {
	case c.writes <- func() { c.writeRequest(request, responses) }:
	case <-c.closed:
	}
	select {
	case payload := <-responses:
		if len(payload) < prefixBytes {
			return errors.New("the gRPC call failed")
		}
		return proto.Unmarshal(payload[prefixBytes:], response)
	case <-c.closed:
		return errors.New("the gRPC connection closed")
	}
}

func (c *grpcClient) writeRequest(request []byte, responses chan []byte) {
	stream := c.nextStreamID
	c.nextStreamID += 2
	c.pendingCalls.Store(stream, responses)
	c.headerBlock.Reset()
	for _, field := range c.headers {
		_ = c.encoder.WriteField(field)
	}
	_ = c.framer.WriteHeaders(http2.HeadersFrameParam{StreamID: stream, BlockFragment: c.headerBlock.Bytes(), EndHeaders: true})
	_ = c.framer.WriteData(stream, true, request)
}
