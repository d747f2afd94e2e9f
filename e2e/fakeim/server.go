// Package fakeim is a loopback fake of Tencent Cloud IM's send_group_msg, written from its
// documentation. It verifies the UserSig, returns every error with HTTP 200, deduplicates by
// Random, and enforces the size and rate limits. It shares no code with the adapter.
package fakeim

import (
	"bytes"
	"compress/zlib"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

// The credentials of the only account, and the id of a group that does not exist.
const (
	SdkAppID     = 1400000000
	Identifier   = "administrator"
	Key          = "5bd2850fff3ecb11d7c805251c51ee463a25727bddc2385f3fa8bfee1bb93b5e"
	MissingGroup = "no-such-group"
)

const (
	maxBodyBytes              = 8000
	maxGroupMessagesPerSecond = 40
)

// Message is a message that was delivered to a group.
type Message struct {
	Group, Desc, Ext string
	Data             gjson.Result
	deliveredAt      time.Time
	random           uint64
}

// Fault overrides the response to one request.
type Fault struct {
	// Delivers delivers the message despite the fault, which simulates a lost response.
	Delivers bool
	Status   int
	// Body may contain {usersig}, which is replaced with the request's signature.
	Body string
}

// Server is a running fake.
type Server struct {
	URL string

	mu        sync.Mutex
	faults    []Fault
	randoms   []uint64
	delivered []Message
}

// Start starts a server that is closed when the test ends.
func Start(tb testing.TB) *Server {
	s := &Server{}
	server := httptest.NewServer(s)
	tb.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

// InjectFaults queues faults, one for each subsequent request.
func (s *Server) InjectFaults(faults ...Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults = append(s.faults, faults...)
}

// ListDelivered returns the messages that groups have received.
func (s *Server) ListDelivered() []Message {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.delivered)
}

// ListRandoms returns the Random field of every request.
func (s *Server) ListRandoms() []uint64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.randoms)
}

func (s *Server) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	text, _ := io.ReadAll(request.Body)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.randoms = append(s.randoms, gjson.GetBytes(text, "Random").Uint())
	if len(s.faults) == 0 {
		_, _ = io.WriteString(w, s.handleRequest(request, text))
		return
	}
	fault := s.faults[0]
	if s.faults = s.faults[1:]; fault.Delivers {
		s.handleRequest(request, text)
	}
	w.WriteHeader(max(fault.Status, http.StatusOK))
	_, _ = io.WriteString(w, strings.ReplaceAll(fault.Body, "{usersig}", request.URL.Query().Get("usersig")))
}

// FormatFailure returns the body of an error response.
func FormatFailure(code int, info string) string {
	return fmt.Sprintf(`{"ActionStatus":"FAIL","ErrorCode":%d,"ErrorInfo":%q}`, code, info)
}

// The bodies of responses with ActionStatus OK.
const (
	SentResponse    = `{"ActionStatus":"OK","ErrorCode":0,"ErrorInfo":"","MsgTime":1700000000,"MsgSeq":1,"MsgDropReason":""}`
	DroppedResponse = `{"ActionStatus":"OK","ErrorCode":0,"ErrorInfo":"","MsgDropReason":"MsgFreqCtrl"}`
)

func (s *Server) handleRequest(request *http.Request, text []byte) string {
	query, requestBody := request.URL.Query(), gjson.ParseBytes(text)
	content, random := requestBody.Get("MsgBody.0.MsgContent"), requestBody.Get("Random")
	message := Message{
		Group: requestBody.Get("GroupId").Str, Desc: content.Get("Desc").Str, Ext: content.Get("Ext").Str, Data: gjson.Parse(content.Get("Data").Str),
		deliveredAt: time.Now(), random: random.Uint(),
	}
	switch {
	case request.Method != http.MethodPost || request.URL.Path != "/v4/group_open_http_svc/send_group_msg":
		return FormatFailure(60009, "wrong resource")
	case query.Get("sdkappid") != fmt.Sprint(SdkAppID) || query.Get("contenttype") != "json" || query.Get("random") == "":
		return FormatFailure(60002, "wrong query")
	case query.Get("identifier") != Identifier:
		return FormatFailure(60010, "not an administrator")
	case !VerifyUserSig(query.Get("usersig"), Key, time.Now()):
		return FormatFailure(70009, "the signature does not match")
	case len(text) > maxBodyBytes:
		return FormatFailure(80002, "too long")
	case random.Type != gjson.Number || random.Num < 0 || random.Num > math.MaxUint32 || requestBody.Get("MsgBody.#").Int() != 1 ||
		requestBody.Get("MsgBody.0.MsgType").Str != "TIMCustomElem" || content.Get("Data").Type != gjson.String:
		return FormatFailure(10004, "wrong parameter")
	case message.Group == MissingGroup:
		return FormatFailure(10010, "no such group")
	}
	return s.deliverMessage(message)
}

func (s *Server) deliverMessage(message Message) string {
	recentCount := 0
	for _, previous := range s.delivered {
		if previous.random == message.random {
			return SentResponse
		}
		if previous.Group == message.Group && message.deliveredAt.Sub(previous.deliveredAt) < time.Second {
			recentCount++
		}
	}
	if recentCount >= maxGroupMessagesPerSecond {
		return DroppedResponse
	}
	s.delivered = append(s.delivered, message)
	return SentResponse
}

// VerifyUserSig reports whether sig is the administrator's UserSig under key, and is unexpired at now.
func VerifyUserSig(sig, key string, now time.Time) bool {
	compressed, err := base64.StdEncoding.DecodeString(strings.NewReplacer("*", "+", "-", "/", "_", "=").Replace(sig))
	if err != nil || strings.ContainsAny(sig, "+/=") {
		return false
	}
	decompressed, err := zlib.NewReader(bytes.NewReader(compressed))
	var signed struct {
		Version    string `json:"TLS.ver"`
		Identifier string `json:"TLS.identifier"`
		SdkAppID   int64  `json:"TLS.sdkappid"`
		Time       int64  `json:"TLS.time"`
		Expire     int64  `json:"TLS.expire"`
		Sig        []byte `json:"TLS.sig"`
	}
	if err != nil || json.NewDecoder(decompressed).Decode(&signed) != nil {
		return false
	}
	mac := hmac.New(sha256.New, []byte(key))
	_, _ = fmt.Fprint(mac, "TLS.identifier:", Identifier, "\nTLS.sdkappid:", SdkAppID, "\nTLS.time:", signed.Time, "\nTLS.expire:", signed.Expire, "\n")
	return signed.Version == "2.0" && signed.Identifier == Identifier && signed.SdkAppID == SdkAppID &&
		now.Unix() <= signed.Time+signed.Expire && hmac.Equal(signed.Sig, mac.Sum(nil))
}
