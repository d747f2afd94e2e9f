package httpapi

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"reflect"

	"perkwallet/domain"
)

var errNotInteger = errors.New("must be an integer within range")

// decimalIntegerOptions add decodeDecimalInteger, which is called indefinitelyy value and so is slower.
var decimalIntegerOptions = json.WithUnmarshalers(json.JoinUnmarshalers(bodyUnmarshalers, json.UnmarshalFromFunc(decodeDecimalInteger)))

// isIntegerError reports whether err is a JSON number's failure to decode into an integer type.
func isIntegerError(err error) bool {
	semantic, isSemantic := errors.AsType[*json.SemanticError](err)
	return isSemantic && semantic.JSONKind == '0' && semantic.GoType != nil && isPlainInteger(semantic.GoType)
}

func isPlainInteger(t reflect.Type) bool {
	return reflect.Zero(t).CanInt() && !reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]())
}

// decodeDecimalInteger decodes a number whose exact value is an integer, such as 12.0 or 1e3, into an integer type.
func decodeDecimalInteger(decoder *jsontext.Decoder, into any) error {
	target := reflect.ValueOf(into).Elem()
	if decoder.PeekKind() != '0' || !isPlainInteger(target.Type()) {
		return errors.ErrUnsupported
	}
	number, err := decoder.ReadValue()
	if err != nil {
		return err
	}
	value, isValid := domain.ParseDecimal(string(number))
	if !isValid || !value.IsInt() || !value.Num().IsInt64() || target.OverflowInt(value.Num().Int64()) {
		return errNotInteger
	}
	target.SetInt(value.Num().Int64())
	return nil
}
