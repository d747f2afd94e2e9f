package profile_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"perkwallet/domain"
	"perkwallet/domain/profile"
)

func TestValidateSettings(t *testing.T) {
	for patch, field := range map[domain.Object]string{
		profile.SettingsTemplate:                                                     "",
		`{"preferences":null,"version":null,"own":{"timezone":5}}`:                   "",
		`{"preferences":{"timezone":"America/Argentina/La_Rioja","country":"AR"}}`:   "",
		`{"preferences":{"timezone":"Etc/GMT+8","interface_language":"zh-Hant-TW"}}`: "",
		`{"preferences":{"timezone":"UTC","default_runtime_mode":"chat"}}`:           "",

		`{"version":2}`:                                "settings.version",
		`{"preferences":[]}`:                           "settings.preferences",
		`{"preferences":{"timezone":""}}`:              "settings.preferences.timezone",
		`{"preferences":{"timezone":"Local"}}`:         "settings.preferences.timezone",
		`{"preferences":{"timezone":"localtime"}}`:     "settings.preferences.timezone",
		`{"preferences":{"timezone":"+08:00"}}`:        "settings.preferences.timezone",
		`{"preferences":{"timezone":"Asia"}}`:          "settings.preferences.timezone",
		`{"preferences":{"ai_language":"en_US"}}`:      "settings.preferences.ai_language",
		`{"preferences":{"interface_language":"中文"}}`:  "settings.preferences.interface_language",
		`{"preferences":{"country":"China"}}`:          "settings.preferences.country",
		`{"preferences":{"default_runtime_mode":"x"}}`: "settings.preferences.default_runtime_mode",
		`{"default_runtime_mode":"automation"}`:        "settings.default_runtime_mode",
		`{"privacy":{"profile_visibility":1}}`:         "settings.privacy.profile_visibility",
		`{"notification":{"push_enabled":"no"}}`:       "settings.notification.push_enabled",
		`{"own":[{"Secret":1}]}`:                       "settings",
	} {
		if err := profile.ValidateSettings(patch); field == "" {
			require.NoError(t, err, patch)
		} else {
			require.ErrorContains(t, err, field+":", patch)
		}
	}
}

func TestSettingsMerge(t *testing.T) {
	wrapValue := func(value string) domain.Object { return domain.Object(`{"x":` + value + `}`) }
	for _, row := range []struct{ before, patch, expected string }{
		{`{"a":1,"b":2}`, `{"b":null,"c":3}`, `{"a":1,"c":3}`},
		{`{"a":{"b":1}}`, `{"a":{"c":{"d":null}}}`, `{"a":{"b":1,"c":{}}}`},
		{`[1,2]`, `[{"kept":null}]`, `[{"kept":null}]`},
		{`[1,2]`, `{"a":1}`, `{"a":1}`},
		{`{"a":1}`, `"text"`, `"text"`},
		{`{"n":0.10000000000000000001}`, `{}`, `{"n":0.10000000000000000001}`},
	} {
		merged, err := profile.Profile{Settings: wrapValue(row.before)}.WithSettings(wrapValue(row.patch), 0)
		require.NoError(t, err)
		require.Equal(t, strings.TrimSuffix(string(profile.SettingsTemplate), "}")+`,"x":`+row.expected+"}", string(merged.Settings))
	}
}

func TestRemovingATemplateKeyRestoresItsDefault(t *testing.T) {
	changed, err := profile.New("u", 0).WithSettings(`{"preferences":{"country":"FR"}}`, 0)
	require.NoError(t, err)
	reset, err := changed.WithSettings(`{"preferences":null,"version":null}`, 0)
	require.NoError(t, err)
	require.Equal(t, profile.SettingsTemplate, reset.Settings)
}
