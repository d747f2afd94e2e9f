package console

import (
	"fmt"
	"html/template"
	"reflect"
	"strconv"
	"strings"
	"time"

	textlanguage "golang.org/x/text/language"
	"golang.org/x/text/message"

	"perkwallet/domain"
)

// buildTemplateFuncs returns the functions that templates can call. t is the conventional name of translate.
func (l *language) buildTemplateFuncs() template.FuncMap {
	return template.FuncMap{
		"t": l.translate, "translateOption": l.translateOption, "translateCode": l.translateCode, "formatDuration": l.formatDuration,
		"formatNumber": formatNumber, "formatTime": formatTime, "formatText": formatText,
		"abbreviateID": func(id any) string { return "…" + formatText(id)[max(0, len(formatText(id))-8):] },
	}
}

func formatText(values ...any) string { return fmt.Sprint(values...) }

// toInt64 converts any of the domain's integer types, or a pointer to one.
func toInt64(value any) int64 { return reflect.Indirect(reflect.ValueOf(value)).Int() }

// formatNumber adds thousands separators, which are the same in both languages.
func formatNumber(value any) string {
	return message.NewPrinter(textlanguage.English).Sprint(toInt64(value))
}

// formatTime formats epoch milliseconds in UTC, the time zone of rebate days. The page's footer states the zone.
func formatTime(timestamp any) string {
	return time.UnixMilli(toInt64(timestamp)).UTC().Format("2006-01-02 15:04")
}

// formatPropertyValue formats the value of a property named *_at_ms or *_until_ms as a time.
func formatPropertyValue(name, value string) string {
	timestamp, err := strconv.ParseInt(value, 10, 64)
	if err != nil || timestamp == 0 || !strings.HasSuffix(name, "_at_ms") && !strings.HasSuffix(name, "_until_ms") {
		return value
	}
	return formatTime(timestamp)
}

// formatDuration formats ms as days with up to two decimals, or as a time.Duration if it is under one day.
func (l *language) formatDuration(ms any) string {
	switch d := domain.Duration(toInt64(ms)); {
	case d == domain.OneDay:
		return l.translate("1 day")
	case d < domain.OneDay:
		return (time.Duration(d) * time.Millisecond).String()
	default:
		return l.translate("%s days", strings.TrimSuffix(strings.TrimRight(fmt.Sprintf("%.2f", float64(d)/float64(domain.OneDay)), "0"), "."))
	}
}
