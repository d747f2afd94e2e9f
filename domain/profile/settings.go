package profile

import (
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"regexp"
	"strings"
	"time"
	_ "time/tzdata" // so that a zone is known on a host that has no zone files

	"golang.org/x/text/language"

	"perkwallet/domain"
)

// SettingsTemplate is version 1 of the settings that a new user starts with.
const SettingsTemplate domain.Object = `{"notification":{"push_enabled":true},` +
	`"preferences":{"ai_language":"zh-CN","country":"CN","interface_language":"zh-CN","timezone":"Asia/Shanghai"},` +
	`"privacy":{"profile_visibility":"public"},"version":1}`

// MaxSettingsBytes bounds a user's settings, and so each patch to them.
const MaxSettingsBytes = 16 << 10

// knownSettings is the keys that are checked. Any others are the app's own.
type knownSettings struct {
	Version     *int    `json:"version"`
	RuntimeMode *string `json:"default_runtime_mode"`
	Preferences struct {
		InterfaceLanguage *string `json:"interface_language"`
		AILanguage        *string `json:"ai_language"`
		Timezone          *string `json:"timezone"`
		Country           *string `json:"country"`
		RuntimeMode       *string `json:"default_runtime_mode"`
	} `json:"preferences"`
	Privacy struct {
		ProfileVisibility *string `json:"profile_visibility"`
	} `json:"privacy"`
	Notification struct {
		PushEnabled *bool `json:"push_enabled"`
	} `json:"notification"`
}

// ValidateSettings returns the first validation error in a patch. Valid settings remain valid under a valid patch,
// so only their size needs checking after the merge.
func ValidateSettings(patch domain.Object) error {
	if err := cmp.Or(patch.ValidateSize("settings", MaxSettingsBytes), patch.ValidateNoSecrets("settings")); err != nil {
		return err
	}
	var known knownSettings
	if typeErr, ok := errors.AsType[*json.SemanticError](patch.Decode(&known)); ok {
		return domain.NewInvalidError("settings"+strings.ReplaceAll(string(typeErr.JSONPointer), "/", "."), "has the wrong type")
	}
	preferences := known.Preferences
	return cmp.Or(
		validateField("version", known.Version, func(version int) bool { return version == 1 }, "1"),
		validateField("default_runtime_mode", known.RuntimeMode, isChatMode, "chat"),
		validateField("preferences.default_runtime_mode", preferences.RuntimeMode, isChatMode, "chat"),
		validateField("preferences.interface_language", preferences.InterfaceLanguage, isLanguageTag, "a BCP 47 language such as zh-CN"),
		validateField("preferences.ai_language", preferences.AILanguage, isLanguageTag, "a BCP 47 language such as zh-CN"),
		validateField("preferences.timezone", preferences.Timezone, isTimeZone, "an IANA zone such as Asia/Shanghai"),
		validateField("preferences.country", preferences.Country, countryRegexp.MatchString, "a two-letter code such as CN"),
	)
}

func validateField[T any](key string, value *T, isValid func(T) bool, rule string) error {
	if value != nil && !isValid(*value) {
		return domain.NewInvalidError("settings."+key, "must be %s", rule)
	}
	return nil
}

var (
	countryRegexp = regexp.MustCompile(`^[A-Z]{2}$`)
	// timeZoneRegexp rejects the other files in a host's zoneinfo directory, such as localtime and posix/.
	timeZoneRegexp = regexp.MustCompile(`^[A-Z][\w+-]*(/[A-Z][\w+-]*)*$`)
)

func isChatMode(mode string) bool { return mode == "chat" }

// isLanguageTag is stricter than the parser, which also takes en_US.
func isLanguageTag(tag string) bool {
	_, err := language.Parse(tag)
	return err == nil && !strings.Contains(tag, "_")
}

func isTimeZone(name string) bool {
	if name == "Local" || !timeZoneRegexp.MatchString(name) {
		return false
	}
	_, err := time.LoadLocation(name)
	return err == nil
}

// WithSettings merges a checked patch into the settings. A key of the template that the patch
// removes is reset to its default, so all of them are always present.
func (p Profile) WithSettings(patch domain.Object, now domain.Millis) (Profile, error) {
	previous := p.Settings
	patched := mergePatch(jsontext.Value(p.Settings), jsontext.Value(patch.String()))
	p.Settings, p.UpdatedAt = domain.Object(mergePatch(jsontext.Value(SettingsTemplate), patched)), now
	err := p.Settings.ValidateSize("settings", MaxSettingsBytes)
	if err != nil && p.Settings.CountStoredBytes() <= previous.CountStoredBytes() {
		return p, nil // Settings that are stored over the limit accept any patch that does not enlarge them.
	}
	return p, err
}

// mergePatch applies a JSON merge patch (RFC 7396). Values stay text, so no number is rounded.
func mergePatch(target, patch jsontext.Value) jsontext.Value {
	if patch.Kind() != '{' {
		return patch
	}
	merged := parseMembers(target)
	for key, value := range parseMembers(patch) {
		if value.Kind() == 'n' {
			delete(merged, key)
		} else {
			merged[key] = mergePatch(merged[key], value)
		}
	}
	return jsontext.Value(domain.EncodeJSON(merged))
}

// parseMembers returns an object's members. Any other value has none.
func parseMembers(value jsontext.Value) map[string]jsontext.Value {
	var found map[string]jsontext.Value
	if json.Unmarshal(value, &found) != nil || found == nil {
		return map[string]jsontext.Value{}
	}
	return found
}
