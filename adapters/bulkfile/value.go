package bulkfile

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
	"golang.org/x/text/unicode/norm"

	"perkwallet/domain"
)

var (
	// ambiguousPattern is a number of thousands in some locales and a fraction in others.
	ambiguousPattern  = regexp.MustCompile(`^[1-9]\d{0,2}([.,])\d{3}$`)
	scientificPattern = regexp.MustCompile(`(?i)^(\d)(?:[.,](\d+))?e\+?(\d{1,3})$`)
	// numberPatterns capture the integer part and the fraction, by the thousands separator that a match implies.
	// A text matches at most one, unless it matches ambiguousPattern.
	numberPatterns = map[string]*regexp.Regexp{
		"":  regexp.MustCompile(`^(\d{1,3}(?:[ '’]\d{3})+)()()()$`),
		",": regexp.MustCompile(`^(?:([\d '’]+)\.(\d+)|([1-9]\d{0,2}(?:,\d{2})*(?:,\d{3})+)(?:\.(\d+))?)$`),
		".": regexp.MustCompile(`^(?:([\d '’]+),(\d+)|([1-9]\d{0,2}(?:\.\d{3})+)(?:,(\d+))?)$`),
	}
	separatorRemover = strings.NewReplacer(",", "", ".", "", " ", "", "'", "", "’", "")
)

// number is a non-negative decimal. If isAmbiguous, its digits assume that groupSeparator separates thousands.
type number struct {
	integerDigits, fractionDigits, groupSeparator string
	isAmbiguous                                   bool
}

func isDigits(text string) bool      { return text != "" && strings.Trim(text, "0123456789") == "" }
func containsDigit(text string) bool { return strings.ContainsAny(text, "0123456789") }
func isDelimiter(r rune) bool        { return strings.ContainsRune(delimiters, r) }

func parseNumber(text string) (number, error) {
	if text = strings.TrimPrefix(norm.NFKC.String(text), "+"); text == "" || isDigits(text) {
		return number{integerDigits: text}, nil
	} else if match := ambiguousPattern.FindStringSubmatch(text); match != nil {
		return number{integerDigits: separatorRemover.Replace(text), groupSeparator: match[1], isAmbiguous: true}, nil
	} else if match := scientificPattern.FindStringSubmatch(text); match != nil {
		if exponent, _ := strconv.Atoi(match[3]); exponent <= len(match[2]) {
			return number{integerDigits: match[1] + match[2][:exponent], fractionDigits: match[2][exponent:]}, nil
		}
		return number{}, errors.New("was shortened by a spreadsheet and may have lost digits: write it in full")
	}
	for separator, pattern := range numberPatterns {
		if match := pattern.FindStringSubmatch(text); match != nil {
			return number{separatorRemover.Replace(match[1] + match[3]), match[2] + match[4], separator, false}, nil
		}
	}
	return number{}, errors.New("must be a whole number, 0 or more, with no unit")
}

// parseInteger stores text in result, and returns its digits. groupSeparators holds those of the cell's column.
func parseInteger[N ~int | ~int64](text, groupSeparators string, maximum N, result *N) (string, error) {
	n, err := parseNumber(text)
	value, rangeErr := strconv.ParseInt(n.integerDigits, 10, 64)
	switch {
	case err != nil:
		return "", err
	case n.isAmbiguous && n.groupSeparator != groupSeparators:
		return "", errors.New("could be thousands or a fraction: write it with digits only")
	case strings.Trim(n.fractionDigits, "0") != "":
		return "", errors.New("has a fraction, and must be a whole number")
	case rangeErr != nil || value > int64(maximum):
		return "", fmt.Errorf("must be a whole number from 0 to %d", maximum)
	}
	*result = N(value)
	return strconv.FormatInt(value, 10), nil
}

// minTimestamp is in 1973: a smaller number is in seconds or days. maxDayNumber is 9999-12-31 in a workbook.
const minTimestamp, maxDayNumber = 100_000_000_000, 2_958_466

var (
	// dateOrderLayouts are day first, month first and year first.
	dateOrderLayouts = [][]string{{"2/1/2006", "2/1/06"}, {"1/2/2006", "1/2/06"}, {"06/1/2"}}
	dateLayouts      = []string{"2006-1-2", "2006/1/2", "2006.1.2", "2006年1月2日", "20060102", "2 Jan 2006", "2-Jan-2006", "2 January 2006",
		"Jan 2, 2006", "January 2, 2006", "Jan 2 2006", "2-Jan-06", "2 Jan 06", "Monday, January 2, 2006", "Mon, 2 Jan 2006"}
	clockLayouts       = []string{"15:04:05", "15:04", "3:04:05 PM", "3:04 PM", "3:04PM", "150405"}
	zoneLayouts        = []string{"", "Z07:00", "Z0700", "Z07", "UTC", "GMT"}
	timestampPattern   = regexp.MustCompile(`^(.*?)(?:(?:T|,? +)(\d{1,2}:[\d:.,]+(?: ?[AP]M)?|\d{6}) ?(Z|UTC|GMT|[-+][\d:]+)?)?$`)
	numericDatePattern = regexp.MustCompile(`^(\d\d?)[-/.](\d\d?)[-/.](\d{4}|\d\d)(?:$|[T, ])`)
)

// parseLayouts rejects a two-digit year from 69, which time.Parse puts in the 20th century: 99 often means 2099.
func parseLayouts(layouts []string, text string) (time.Time, bool) {
	for _, layout := range layouts {
		if parsed, err := time.Parse(layout, text); err == nil {
			return parsed, parsed.Year() < 1969 || parsed.Year() >= 2000 || strings.Contains(layout, "2006")
		}
	}
	return time.Time{}, false
}

// parseNumericDate returns the distinct dates that the start of text can mean. If excludedOrders has
// every order, the column's cells contradict each other, and none is excluded.
func parseNumericDate(text string, excludedOrders uint) (dates []time.Time, invalidOrders uint) {
	match := numericDatePattern.FindStringSubmatch(text)
	for index := 0; match != nil && index < len(dateOrderLayouts); index++ {
		if date, isValid := parseLayouts(dateOrderLayouts[index], strings.Join(match[1:], "/")); !isValid {
			invalidOrders |= 1 << index
		} else if excludedOrders&(1<<index) == 0 || excludedOrders == 1<<len(dateOrderLayouts)-1 {
			dates = append(dates, date)
		}
	}
	return slices.CompactFunc(dates, time.Time.Equal), invalidOrders
}

// parseTimestamp stores text in result, and returns a form that is unambiguous in any file.
func (t *table) parseTimestamp(text string, result *domain.Millis) (string, error) {
	text = strings.ToUpper(strings.Join(strings.Fields(norm.NFKC.String(text)), " "))
	if millis, err := strconv.ParseInt(text, 10, 64); text == "0" || err == nil && millis >= minTimestamp && millis <= domain.MaxSafeInteger {
		*result = domain.Millis(millis)
		return text, nil
	}
	parts := timestampPattern.FindStringSubmatch(text)
	date, isValidDate := parseLayouts(dateLayouts, parts[1])
	clock, isValidClock := parseLayouts(clockLayouts, cmp.Or(parts[2], "0:00:00"))
	zone, isValidZone := parseLayouts(zoneLayouts, parts[3])
	if dates, _ := parseNumericDate(parts[1], t.excludedDateOrders); len(dates) > 1 {
		return "", errors.New("does not say whether the day or the month comes first, and neither does its column: write it as 2028-03-04")
	} else if len(dates) == 1 {
		date, isValidDate = dates[0], !strings.ContainsAny(parts[1], "T, ")
	} else if days, err := strconv.ParseFloat(text, 64); t.workbook != nil && err == nil && days > 0 && days < maxDayNumber {
		date, err = excelize.ExcelDateToTime(days, t.workbook.isDate1904)
		date, isValidDate = date.Round(time.Second), err == nil
	}
	midnight := time.Date(0, 1, 1, 0, 0, 0, 0, time.UTC) // clock and zone are offsets from it.
	if timestamp := date.Add(clock.Sub(midnight) + zone.Sub(midnight)); isValidDate && isValidClock && isValidZone && timestamp.UnixMilli() >= minTimestamp {
		*result = domain.Millis(timestamp.UnixMilli())
		return time.UnixMilli(int64(*result)).UTC().Format(time.RFC3339Nano), nil
	}
	return "", errors.New("must be a date such as 2028-03-04, a time such as 2028-03-04T12:00:00+08:00, or epoch milliseconds (not seconds) in full")
}
