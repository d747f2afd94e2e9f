package e2e

import (
	"html"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// consoleForm is a page's last form, with the values that a browser without scripts would post.
type consoleForm struct {
	client consoleClient
	action string
	values url.Values
}

var (
	formPattern      = regexp.MustCompile(`(?s)<form([^>]*)>(.*?)</form>`)
	controlPattern   = regexp.MustCompile(`(?s)<input([^>]*)>|<select([^>]*)>(.*?)</select>|<textarea([^>]*)>(.*?)</textarea>`)
	optionPattern    = regexp.MustCompile(`<option([^>]*)>`)
	attributePattern = regexp.MustCompile(`([a-z-]+)(?:="([^"]*)")?`)
)

func parseAttributes(text string) url.Values {
	attributes := url.Values{}
	for _, match := range attributePattern.FindAllStringSubmatch(text, -1) {
		attributes.Set(match[1], html.UnescapeString(match[2]))
	}
	return attributes
}

func parseSelectedOption(options string) (value string) {
	for i, match := range optionPattern.FindAllStringSubmatch(options, -1) {
		if attributes := parseAttributes(match[1]); i == 0 || attributes.Has("selected") {
			value = attributes.Get("value")
		}
	}
	return value
}

func (o consoleClient) parseForm(page apiResponse) consoleForm {
	o.t.Helper()
	forms := formPattern.FindAllStringSubmatch(page.text, -1)
	require.NotEmpty(o.t, forms, page.request)
	last := forms[len(forms)-1]
	form := consoleForm{client: o, action: strings.TrimPrefix(parseAttributes(last[1]).Get("action"), "/console"), values: url.Values{}}
	for _, control := range controlPattern.FindAllStringSubmatch(last[2], -1) {
		attributes := parseAttributes(control[1] + control[2] + control[4])
		switch name := attributes.Get("name"); {
		case control[2] != "":
			form.values.Set(name, parseSelectedOption(control[3]))
		case control[4] != "":
			form.values.Set(name, html.UnescapeString(control[5]))
		case attributes.Get("type") != "checkbox":
			form.values.Set(name, attributes.Get("value"))
		case attributes.Has("checked"):
			form.values.Set(name, "on")
		}
	}
	return form
}

func (o consoleClient) openForm(path string) consoleForm {
	o.t.Helper()
	return o.parseForm(o.get(path).requirePage(http.StatusOK))
}

// submit posts the form with some values replaced. pairs alternate name and value.
func (f consoleForm) submit(pairs ...string) apiResponse {
	values := maps.Clone(f.values)
	for i := 0; i < len(pairs); i += 2 {
		values.Set(pairs[i], pairs[i+1])
	}
	return f.client.sendRequest(http.MethodPost, f.action, values.Encode())
}

// submitAndConfirm posts a form that has a review, and confirms the review.
func (f consoleForm) submitAndConfirm(t *testing.T, pairs ...string) {
	t.Helper()
	review := f.submit(pairs...).requirePage(http.StatusOK, `name="confirm"`)
	f.client.parseForm(review).submit("confirm", "1").requirePage(http.StatusSeeOther)
}
