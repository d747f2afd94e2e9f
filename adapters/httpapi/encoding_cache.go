package httpapi

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"runtime"
	"sync"
	"weak"

	"perkwallet/domain"
	"perkwallet/domain/vip"
)

// cachedMarshalers encode each of a vip.Catalog's benefit lists once. They are most of the bytes of a
// reply that has a VIP state.
var cachedMarshalers = json.JoinMarshalers(
	json.MarshalToFunc(new(encodingCache[vip.EffectiveBenefit]).marshalSlice),
	json.MarshalToFunc(new(encodingCache[vip.ListedBenefit]).marshalSlice),
)

// encodingCache holds the JSON of immutable slices, keyed by identity. An entry is evicted when its
// slice is garbage collected, so the cache needs neither invalidation nor a size limit.
type encodingCache[T any] struct {
	entries sync.Map // sliceIdentity[T] to jsontext.Value
}

type sliceIdentity[T any] struct {
	first  weak.Pointer[T]
	length int
}

func (c *encodingCache[T]) marshalSlice(encoder *jsontext.Encoder, items []T) error {
	if len(items) == 0 {
		return encoder.WriteValue(jsontext.Value("[]"))
	}
	key := sliceIdentity[T]{first: weak.Make(&items[0]), length: len(items)}
	encoded, found := c.entries.Load(key)
	if !found {
		if encoded, found = c.entries.LoadOrStore(key, jsontext.Value(domain.EncodeJSON(items))); !found {
			runtime.AddCleanup(&items[0], c.entries.Delete, any(key))
		}
	}
	return encoder.WriteValue(encoded.(jsontext.Value))
}
