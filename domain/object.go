package domain

import (
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
)

// The limits of an Object. A field may set a smaller size with ValidateSize.
const (
	MaxObjectBytes  = 256 << 10
	MaxObjectDepth  = 32
	MaxNumberDigits = 128
)

// Object is a caller's JSON object: metadata, settings, a snapshot. It is kept as text, so a number
// never passes through a float. The zero value is {}.
//
// An Object made by ParseObject is one that both stores accept, so it cannot fail a group of commands.
type Object string

// ParseObject checks text and returns it compacted, with its keys sorted.
func ParseObject(text []byte) (Object, error) {
	value := jsontext.Value(text).Clone()
	if value.Kind() != '{' {
		return "", errors.New("must be a JSON object")
	}
	if err := Object(value).walkTokens(validateToken); err != nil {
		return "", err
	}
	if err := value.Format(jsontext.ReorderRawObjects(true)); err != nil {
		return "", err
	}
	if err := Object(value).checkStoredSize(MaxObjectBytes); err != nil {
		return "", err
	}
	return Object(value), nil
}

func validateToken(token jsontext.Token, decoder *jsontext.Decoder) error {
	switch {
	case decoder.StackDepth() > MaxObjectDepth:
		return fmt.Errorf("must nest at most %d deep", MaxObjectDepth)
	case token.Kind() == '"' && strings.ContainsRune(token.String(), 0):
		return errors.New("must not contain NUL")
	case token.Kind() == '0' && !isWithinDigitLimit(token.String()):
		return fmt.Errorf("the number at %s must have at most %d digits when written out", decoder.StackPointer(), MaxNumberDigits)
	}
	return nil
}

// isWithinDigitLimit reports whether number has at most MaxNumberDigits in the exponent-free form that jsonb stores.
func isWithinDigitLimit(number string) bool {
	digits, exponent, err := splitExponent(number)
	return err == nil && len(digits)+max(exponent, -exponent) <= MaxNumberDigits
}

func splitExponent(number string) (mantissa string, exponent int, err error) {
	mantissa, text, isScientific := strings.Cut(strings.ToLower(number), "e")
	if !isScientific {
		return mantissa, 0, nil
	}
	parsed, err := strconv.ParseInt(text, 10, 16)
	return mantissa, int(parsed), err
}

// countExpandedBytes returns the length of a JSON number when it is written without an exponent.
func countExpandedBytes(number string) int {
	mantissa, exponent, _ := splitExponent(number)
	unsigned := strings.TrimPrefix(mantissa, "-")
	integerPart, fraction, _ := strings.Cut(unsigned, ".")
	length := len(mantissa) - len(unsigned) + max(1, len(integerPart)+exponent)
	if fractionDigits := len(fraction) - exponent; fractionDigits > 0 {
		length += len(".") + fractionDigits
	}
	return length
}

// CountStoredBytes returns the size of the object as it is read back from either store: without
// whitespace, and with 1e6 counted as the 1000000 that jsonb stores.
func (o Object) CountStoredBytes() int {
	compact := jsontext.Value(o)
	_ = compact.Compact() // An Object is valid JSON, or empty.
	size := len(compact)
	_ = o.walkTokens(func(token jsontext.Token, _ *jsontext.Decoder) error {
		if token.Kind() == '0' {
			size += max(0, countExpandedBytes(token.String())-len(token.String()))
		}
		return nil
	})
	return size
}

// ValidateSize reports an object whose stored size is more than limit bytes as a validation error of field.
func (o Object) ValidateSize(field string, limit int) error {
	if err := o.checkStoredSize(limit); err != nil {
		return NewInvalidError(field, "%v", err)
	}
	return nil
}

func (o Object) checkStoredSize(limit int) error {
	// No number grows by more than MaxNumberDigits, so a short object needs no count.
	if len(o)*MaxNumberDigits > limit && o.CountStoredBytes() > limit {
		return fmt.Errorf("must be at most %d bytes of JSON, with numbers written without exponents", limit)
	}
	return nil
}

func (o Object) walkTokens(visit func(jsontext.Token, *jsontext.Decoder) error) error {
	decoder := jsontext.NewDecoder(strings.NewReader(string(o)))
	for {
		token, err := decoder.ReadToken()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = visit(token, decoder)
		}
		if err != nil {
			return err
		}
	}
}

func (o Object) String() string {
	if o == "" {
		return "{}"
	}
	return string(o)
}

// Decode reads the object into target. An integer field accepts 12.0.
func (o Object) Decode(target any) error {
	value := jsontext.Value(o.String())
	if err := value.Format(jsontext.CanonicalizeRawFloats(true)); err != nil {
		return err
	}
	return JSON(value).Decode(target)
}

// MarshalJSON writes the object unchanged.
func (o Object) MarshalJSON() ([]byte, error) { return []byte(o.String()), nil }

// UnmarshalJSON is ParseObject. A null leaves the object empty.
func (o *Object) UnmarshalJSON(text []byte) (err error) {
	if string(text) != "null" {
		*o, err = ParseObject(text)
	}
	return err
}
