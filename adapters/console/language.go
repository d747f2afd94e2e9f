package console

import (
	"cmp"
	"encoding/json/v2"
	"fmt"
	"html/template"
	"io/fs"
	"path"
	"strings"
	"sync"
	"time"

	textlanguage "golang.org/x/text/language"
)

const (
	languageCookie    = "perkwallet_language"
	languageCookieTTL = 365 * 24 * time.Hour
)

// language holds the translations and parsed templates of one locale. A message's key is its English text.
type language struct {
	Tag          string
	translations map[string]string
	templates    map[string]*template.Template
}

var languageMatcher = textlanguage.NewMatcher([]textlanguage.Tag{textlanguage.English, textlanguage.SimplifiedChinese})

// loadLanguages returns the locales in languageMatcher's order. It parses them on the first call, and
// panics if an embedded file is invalid.
var loadLanguages = sync.OnceValue(func() []*language {
	english, chinese := &language{Tag: "en"}, &language{Tag: "zh-Hans"}
	messages, _ := embeddedFiles.ReadFile("zh.json")
	if err := json.Unmarshal(messages, &chinese.translations); err != nil {
		panic(err)
	}
	english.parseTemplates()
	chinese.parseTemplates()
	return []*language{english, chinese}
})

func (l *language) parseTemplates() {
	layout := template.Must(template.New("layout.html").Funcs(l.buildTemplateFuncs()).ParseFS(embeddedFiles, "templates/layout/*.html"))
	pages, _ := fs.Glob(embeddedFiles, "templates/*.html")
	l.templates = map[string]*template.Template{}
	for _, file := range pages {
		l.templates[strings.TrimSuffix(path.Base(file), ".html")] = template.Must(template.Must(layout.Clone()).ParseFS(embeddedFiles, file))
	}
}

// translate returns the translation of messageKey, formatted with values if there are any.
func (l *language) translate(messageKey string, values ...any) string {
	messageKey = cmp.Or(l.translations[messageKey], messageKey)
	if len(values) == 0 {
		return messageKey
	}
	return fmt.Sprintf(messageKey, values...)
}

// translateCode returns the display name of an API enum value or error code, such as vip_purchase.
func (l *language) translateCode(value any) string {
	code := formatText(value)
	if code == "" || l.translations[code] != "" {
		return l.translations[code]
	}
	spaced := strings.ReplaceAll(strings.ToLower(strings.NewReplacer("_", " ", "-", " ").Replace(code)), "vip", "VIP")
	return strings.ToUpper(spaced[:1]) + spaced[1:]
}

// selectLanguage uses the lang parameter, then the language cookie, then Accept-Language.
func (req *pageRequest) selectLanguage() {
	_, i := textlanguage.MatchStrings(languageMatcher, req.query.Get("lang"), req.getCookie(languageCookie), req.httpRequest.Header.Get("Accept-Language"))
	req.Language = loadLanguages()[i]
	if req.query.Has("lang") {
		req.setCookie(languageCookie, req.Language.Tag, languageCookieTTL)
	}
}

// translateOption returns an option's display label.
func (l *language) translateOption(o option) string {
	if o.IsUserText {
		return o.Label
	}
	return l.translate(o.Label)
}
