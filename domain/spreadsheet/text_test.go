package spreadsheet_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"perkwallet/domain/spreadsheet"
)

func TestEscapedTextStaysTextAndRoundTrips(t *testing.T) {
	for text, expected := range map[string]string{
		"=1+1": "'=1+1", "+1": "'+1", "-1": "'-1", "@SUM(A1)": "'@SUM(A1)", "\t=1": "\t'=1", "\r\n =1": "\r\n '=1", "'=1": "''=1", `="a"`: `'="a"`,
		"a;=1;@b": "a;'=1;'@b", "a\t-1": "a\t'-1", "a\n=1": "a\n'=1", `a;"=1`: `a;"'=1`, "a=1": "a=1",
		"4200001234202701081234567890": `="4200001234202701081234567890"`, "000123456": `="000123456"`,
		"12e5": `="12e5"`, "1-2": `="1-2"`, "MAR1": `="MAR1"`, "true": `="true"`, "1500": "1500", "张伟": "张伟", "": "",
	} {
		assert.Equal(t, expected, spreadsheet.EscapeText(text))
		assert.Equal(t, text, spreadsheet.UnescapeText(expected))
	}
}
