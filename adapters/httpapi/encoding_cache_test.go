package httpapi

import (
	"encoding/json/v2"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"perkwallet/domain"
	"perkwallet/domain/vip"
)

func TestEncodingCacheHasOneEntryPerLiveSlice(t *testing.T) {
	var cache encodingCache[vip.EffectiveBenefit]
	options := json.WithMarshalers(json.MarshalToFunc(cache.marshalSlice))
	countEntries := func() (count int) {
		for range cache.entries.Range {
			count++
		}
		return count
	}

	benefits := []vip.EffectiveBenefit{{BenefitCode: vip.AntiKick}, {BenefitCode: vip.AntiMute}}
	for _, items := range [][]vip.EffectiveBenefit{nil, benefits, benefits[:1], benefits[1:], benefits} {
		encoded, err := json.Marshal(items, options)
		require.NoError(t, err)
		require.EqualValues(t, domain.EncodeJSON(items), encoded)
	}
	require.Equal(t, 3, countEntries())
	runtime.KeepAlive(benefits)

	require.Eventually(t, func() bool {
		runtime.GC()
		return countEntries() == 0
	}, 10*time.Second, 10*time.Millisecond)
}
