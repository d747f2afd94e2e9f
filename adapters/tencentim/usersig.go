package tencentim

import (
	"bytes"
	"compress/zlib"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io"
	"time"

	"perkwallet/domain"
)

// signatureTTLSeconds is a UserSig's validity. Each call generates a new one, so this only has to cover clock
// skew.
const signatureTTLSeconds = 24 * 60 * 60

// sigEncoding is Tencent's own alphabet, which is not base64url.
var sigEncoding = base64.NewEncoding("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789*-").WithPadding('_')

// generateUserSig returns a version 2 UserSig. The key looks like hex, but its text is what is used.
func generateUserSig(sdkAppID int64, identifier, key string, now time.Time) string {
	mac := hmac.New(sha256.New, []byte(key))
	_, _ = fmt.Fprintf(mac, "TLS.identifier:%s\nTLS.sdkappid:%d\nTLS.time:%d\nTLS.expire:%d\n", identifier, sdkAppID, now.Unix(), signatureTTLSeconds)
	document := domain.EncodeJSON(map[string]any{
		"TLS.ver": "2.0", "TLS.identifier": identifier, "TLS.sdkappid": sdkAppID, "TLS.time": now.Unix(), "TLS.expire": signatureTTLSeconds,
		"TLS.sig": base64.StdEncoding.EncodeToString(mac.Sum(nil)),
	})
	var compressed bytes.Buffer
	compressor := zlib.NewWriter(&compressed)
	_, _ = io.WriteString(compressor, string(document)) // A buffer cannot fail.
	_ = compressor.Close()
	return sigEncoding.EncodeToString(compressed.Bytes())
}
