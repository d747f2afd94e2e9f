package httpapi

import (
	"bytes"
	"io"
	"strconv"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/danielgtaylor/huma/v2"
)

// sanitizeBody returns the middleware that applies sanitizeJSON to a request body of up to maxBytes.
func sanitizeBody(maxBytes int64) func(huma.Context, func(huma.Context)) {
	return func(ctx huma.Context, next func(huma.Context)) {
		request := getRequestState(ctx.Context()).gin.Request
		request.Body = &sanitizedBody{ReadCloser: request.Body, maxBytes: maxBytes}
		next(ctx)
	}
}

// sanitizedBody reads the whole body at its first Read, so that huma's read deadline and size limit apply.
type sanitizedBody struct {
	io.ReadCloser
	maxBytes  int64
	sanitized *bytes.Reader
}

func (b *sanitizedBody) Read(target []byte) (int, error) {
	if b.sanitized == nil {
		body, err := io.ReadAll(io.LimitReader(b.ReadCloser, b.maxBytes+1))
		if err != nil {
			return 0, err
		}
		if int64(len(body)) <= b.maxBytes {
			body = sanitizeJSON(body)
		}
		b.sanitized = bytes.NewReader(body)
	}
	return b.sanitized.Read(target)
}

const unicodeEscapeLength = len(`\u0000`)

// sanitizeJSON replaces escaped NULs, escaped lone surrogates and invalid UTF-8 with U+FFFD. It may modify body.
// The decoder's AllowInvalidUTF8 would leave NUL, which PostgreSQL cannot store, and all three in raw values.
func sanitizeJSON(body []byte) []byte {
	for _, escape, found := bytes.Cut(body, []byte(`\`)); found && len(escape) > 0; _, escape, found = bytes.Cut(escape, []byte(`\`)) {
		unit, isUnicode := parseUnicodeEscape(escape)
		switch {
		case isUnicode && isSurrogatePair(unit, escape[unicodeEscapeLength-1:]):
			escape = escape[unicodeEscapeLength:]
		case isUnicode && (unit == 0 || utf16.IsSurrogate(unit)):
			copy(escape, "ufffd")
		}
		escape = escape[1:] // The escaped character may itself be a backslash.
	}
	if utf8.Valid(body) {
		return body
	}
	return bytes.ToValidUTF8(body, []byte(string(unicode.ReplacementChar)))
}

// parseUnicodeEscape returns the UTF-16 code unit of the uXXXX that text starts with.
func parseUnicodeEscape(text []byte) (unit rune, isUnicode bool) {
	if len(text) < unicodeEscapeLength-1 || text[0] != 'u' {
		return 0, false
	}
	value, err := strconv.ParseUint(string(text[1:unicodeEscapeLength-1]), 16, 16)
	return rune(value), err == nil
}

// isSurrogatePair reports whether text starts with the escaped low surrogate that completes high.
func isSurrogatePair(high rune, text []byte) bool {
	escape, isEscape := bytes.CutPrefix(text, []byte(`\`))
	low, isUnicode := parseUnicodeEscape(escape)
	return isEscape && isUnicode && utf16.DecodeRune(high, low) != unicode.ReplacementChar
}
