package notifications

import (
	"testing"

	"github.com/stretchr/testify/require"

	"perkwallet/domain"
	"perkwallet/domain/profile"
)

func TestTranslateTitle(t *testing.T) {
	const chinese, english = "VIP金币返现", "VIP coin rebate"
	for language, expected := range map[domain.Object]string{
		`"zh"`: chinese, `"ZH-Hant-TW"`: chinese, `null`: chinese, `"en"`: english, `"fr-FR"`: english, `"zha"`: english,
	} {
		require.Equal(t, expected, translateTitle(profile.Profile{Settings: `{"preferences":{"interface_language":` + language + `}}`}), language)
	}
}
