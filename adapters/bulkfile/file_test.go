package bulkfile_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"perkwallet/adapters/bulkfile"
	"perkwallet/domain"
	"perkwallet/domain/bulk"
	"perkwallet/ports"
)

// march4Millis is 2028-03-04 00:00 UTC.
const march4Millis domain.Millis = 1_835_740_800_000

func parseFile(t *testing.T, file string, options ports.BulkFileOptions) (bulk.Chunk, error) {
	t.Helper()
	chunk, err := new(bulkfile.Parser).ParseFile(t.Context(), []byte(file), options)
	for index := range chunk.Rows {
		chunk.Rows[index].Line, chunk.Rows[index].Cells = 0, nil
	}
	return chunk, err
}

func parseRows(t *testing.T, kind bulk.Kind, file string) (rows []bulk.Row, failed []bulk.Failure) {
	t.Helper()
	chunk, err := parseFile(t, file, ports.BulkFileOptions{Kind: kind})
	require.NoError(t, err, "%.300s", file)
	return chunk.Rows, chunk.Failed
}

func assertRejected(t *testing.T, file, expectedMessage string) {
	t.Helper()
	_, err := parseFile(t, file, ports.BulkFileOptions{Kind: bulk.Members})
	assert.ErrorContains(t, err, expectedMessage, "%.300q", file)
}

func TestFileVariantsParseToTheSameRows(t *testing.T) {
	const clean = "user_id,username,coins,vip_level,vip_expires_at\n007,李 Li,1500,2,2028-03-04\nbob,,,,\n"
	expected := []bulk.Row{{UserID: "007", Username: "李 Li", Coins: 1500, VipLevel: 2, VipExpiresAt: march4Millis}, {UserID: "bob"}}
	replaceText := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	for name, file := range map[string]string{
		"clean":              clean,
		"byte-order mark":    "\uFEFF" + replaceText("user_id", `"user_id"`),
		"CRLF":               replaceText("\n", "\r\n"),
		"CR":                 replaceText("\n", "\r"),
		"no last newline":    strings.TrimSpace(clean),
		"semicolons":         "sep=;\n" + replaceText(",", ";"),
		"tabs":               replaceText(",", "\t"),
		"header spelling":    replaceText("user_id", " User ID ", "vip_level", "VIP-Level", "coins", "COINS\u00a0"),
		"title":              "Members, \"as of March\n,,,,\n\n" + clean,
		"empty rows":         replaceText("\n", "\n,,,,\n\n  \n"),
		"repeated header":    replaceText("bob", "user_id,username,coins,vip_level,vip_expires_at\nbob"),
		"reordered header":   replaceText("bob,,,,", "coins,user_id\n,bob"),
		"title with a user":  "User ID:,admin7\nDate:,today\n" + clean,
		"one-cell title":     "user_id\n" + replaceText(",", ";"),
		"wrapped header":     replaceText("user_id", "\"User\nID\"", "vip_level", "\"VIP\r\nlevel\""),
		"pasted CRLF column": replaceText("user_id", "user_id\r", "007", "007\r", "bob", "bob\r"),
		"many blank lines":   strings.Repeat("\n", 60_000) + clean,
		"CR, LF in a cell":   replaceText("\n", "\r", "vip_level", "\"VIP\nlevel\""),
		"title, empty row":   "User ID;;\n;;\n" + replaceText(",", ";"),
		"CR, many LFs":       replaceText("\n", "\r", "vip_expires_at", "vip_expires_at,\"a\nb\nc\nd\ne\""),
		"quoted mark":        replaceText("user_id", "\"\uFEFFuser_id\"", "007", "\"\uFEFF007\""),
		"CR, joined":         "\uFEFF" + replaceText("\n", "\r", "bob,,,,", "\uFEFF\"user_id\",coins\rbob"),
		"padding":            replaceText(",", " , "),
		"short rows":         replaceText("bob,,,,", "bob"),
		"empty columns":      "," + replaceText("\n", ",,\n,"),
		"other columns":      "note,vip_expires_at,vip_level,coins,username,user_id\n\"two\nlines\",2028-03-04,2,1500,李 Li,007\nx,,,,,bob",
		"id forced to text":  replaceText("007", `"=""007"""`),
		"zeros for nothing":  replaceText("bob,,,,", "bob,,0,0,0"),
		"decimal zeros":      replaceText("1500", `"1,500.00"`, ",2,", ",2.0,"),
		"German number":      replaceText("1500", `"1.500,00"`),
		"French number":      replaceText("1500", "1\u202f500"),
		"wide digits":        replaceText("1500", "１５００"),
		"epoch":              replaceText("2028-03-04", "1835740800000"),
		"zone":               replaceText("2028-03-04", "2028-03-04T08:00:00.000+08:00"),
		"bare literal id":    replaceText("007", `="007"`),
		"NULL":               replaceText("bob,,,,", `bob,,\N,null,NULL`),
		"exact exponent":     replaceText("1500", "1.500E+03"),
		"two-digit year":     replaceText("2028-03-04", "4-Mar-28"),
		"12-hour clock":      replaceText("2028-03-04", "2028/3/4 12:00 am"),
		"named month":        replaceText("2028-03-04", `"March 4, 2028 08:00 +0800"`),
		"compact time":       replaceText("2028-03-04", "20280304T000000Z"),
		"year first":         replaceText("2028-03-04", "2028/3/4 0:00"),
	} {
		rows, failed := parseRows(t, bulk.Members, file)
		assert.Equal(t, expected, rows, name)
		assert.Empty(t, failed, name)
	}
}

func TestInvalidRowIsReportedWithLineAndCause(t *testing.T) {
	for row, cause := range map[string]string{
		"a,,,1,03/04/2028":      "whether the day or the month",
		"a,,,1,1835740800":      "not seconds",
		"a,,,1,46815":           "must be a date",
		"a,,,1,1.83574E+12":     "in full",
		"a,,,1,2028-02-30":      "must be a date",
		"a,,,1,":                "vip_expires_at: is needed",
		"a,,,,2028-03-04":       "vip_level: is missing",
		"1.23457E+17,,5":        "rewritten as a number",
		"1234.0,,5":             "rewritten as a number",
		"'007,,5":               "apostrophe",
		"Total,,5":              "not a user",
		"#REF!,,5":              "not a user",
		"```":                   "not a user",
		"a b,,5":                "printable ASCII",
		",name,5":               "user_id: is empty",
		"a,,1.5":                "has a fraction",
		`a,,"1,500"`:            "thousands or a fraction",
		"a,,1.500":              "thousands or a fraction",
		"a,,-5":                 "0 or more",
		"a,,$5":                 "no unit",
		"a,,9007199254740992":   "from 0 to",
		"123456789012345000,,5": "rounded",
		"a,,1.2E+06":            "may have lost digits",
		"a,,,1,25-Nov-99":       "must be a date",
		"a,,,1,28/11/25":        "whether the day or the month",
		"a,O\"Neil,5":           "stray quotation mark",
		"a,,1,500,2028-03-04,":  "from 0 to 100",
		"a,,5,,,more":           "more cells than the header",
		"Date:,2028-03-04":      "not a user",
		"first,,5":              "also on line 4",
	} {
		rows, failed := parseRows(t, bulk.Members, "Title\n\nuser_id,username,coins,vip_level,vip_expires_at\nfirst\n\n"+row+"\nlast\n")
		assert.Equal(t, []bulk.Row{{UserID: "first"}, {UserID: "last"}}, rows, row)
		require.Len(t, failed, 1, row)
		assert.Equal(t, 6, failed[0].Line, row)
		assert.Contains(t, failed[0].Message, cause, row)
	}
}

func TestUsernameIsNormalizedToNFC(t *testing.T) {
	rows, _ := parseRows(t, bulk.Members, "user_id,username\na,Rene\u0301")
	assert.Equal(t, []bulk.Row{{UserID: "a", Username: "Ren\u00e9"}}, rows)
}

func TestInvalidEncodingOrStructureRejectsTheFile(t *testing.T) {
	for rows, expectedMessage := range map[string]string{
		"a,Ren\xe9,5":                 `line 3, "a,Ren` + "\uFFFD" + `,5", is not UTF-8`,
		"a,x\x00y,5":                  "not UTF-8",
		"a,,5\uFEFF2027":              "byte-order mark",
		"a,\uFEFFApril":               "byte-order mark",
		"a,,5\rb":                     "one kind of line ending",
		"a,\"Ann\nb,Bo\nc,Cy":         "on line 3 makes one cell of the text up to line 6",
		"a,\"Ann,1\nb,Bo,2\nc,Cy\",3": "on line 3 makes one cell of the text up to line 5",
		"a,\"" + strings.Repeat("text\n", 300_000): "exceeds 1048576 bytes",
		strings.Repeat("a\n", 10_000):              "exceeds 10000 rows",
		strings.Repeat("user_id,coins\n", 1002):    "over 1000 headers",
	} {
		assertRejected(t, "user_id,username,coins\nfirst\n"+rows+"\nlast\n", expectedMessage)
	}
}

func TestCampaignRowWithNoGrantFails(t *testing.T) {
	rows, failed := parseRows(t, bulk.Grants, "user_id,coins,vip_level,vip_days\na,,2,\nb,0,,\nc,5,,7\nd,,2,0\n")
	assert.Equal(t, []bulk.Row{{UserID: "a", VipLevel: 2}}, rows)
	assert.Len(t, failed, 3)
}

func TestInvalidHeaderRejectsTheFile(t *testing.T) {
	for file, cause := range map[string]string{
		"":                                   "no row near the top",
		"id,coins\na,5":                      "no row near the top",
		"u\x00s\x00e\x00r\x00":               "not UTF-8",
		"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1":   "is an .xls",
		"PK\x03\x04":                         "not a readable .xlsx",
		"user_id,credits\na,5":               `--column "credits=OURS"`,
		"user_id,username,Guthaben\na,Ann,5": `--column "Guthaben=OURS"`,
		"User ID,admin7,\nExported,,\n,,\nuser_id,coins\nbob,5\n": "line 1 may be a title",
		"User ID:,admin7,Coins:,all\nExported\nuser_id,coins\n":   "line 1 may be a title",
		"user_id,coins,Coins\n":                                   "twice",
		"user_id,金币\n":                                            `"金币"`,
		"user_id,coins,积分\n":                                      `"积分"`,
		"user_id,coins,points_balance\n":                          `"points_balance"`,
		"user_id,coins" + strings.Repeat(",", 20_000):             "more than 16384 columns",
		"user_id,Balance\n":                                       `"Balance"`,
		"user_id,coins,VIP\n":                                     `"VIP"`,
		"line,user_id,code,message\n":                             "a report of failed rows",
		"user_id,coins,note\ra,5,x\ruser_id,points\r\nb,6\r\n":    "one kind of line ending",
		"user_id,coin\n":                                          `"coin"`,
		"user_id,vip_level,vip_days\n":                            `"vip_days"`,
	} {
		assertRejected(t, file, cause)
	}
}

func TestEachTableIsParsedWithItsOwnHeader(t *testing.T) {
	rows, failed := parseRows(t, bulk.Grants, "user_id,coins,points\na,1,2\nuser_id,points,coins\nb,3,4\npoints,user_id\n6,d\n")
	assert.Equal(t, []bulk.Row{{UserID: "a", Coins: 1, Points: 2}, {UserID: "b", Coins: 4, Points: 3}, {UserID: "d", Points: 6}}, rows)
	assert.Empty(t, failed)
	assertRejected(t, "user_id,coins\na,1\nuser_id,coin\nc,5\n", `line 3 has the column "coin"`)
}

func TestTitleOfLaterTableIsNotImported(t *testing.T) {
	for title, lines := range map[string]int{"Members": 1, "Members,\n,": 1, "Members\nas of\n2028-03-04\n": 3} {
		rows, failed := parseRows(t, bulk.Members, "user_id,coins\na\nb,0\n"+title+"\nuser_id,coins\nc\n")
		assert.Equal(t, []bulk.Row{{UserID: "a"}, {UserID: "b"}, {UserID: "c"}}, rows, title)
		require.Len(t, failed, lines, title)
		assert.Equal(t, 4, failed[0].Line, title)
		assert.Contains(t, failed[0].Message, "may be a title", title)
	}
	rows, failed := parseRows(t, bulk.Members, "user_id\na\nuser_id\nb\n")
	assert.Len(t, rows, 2)
	assert.Empty(t, failed)
	rows, _ = parseRows(t, bulk.Members, "March\nuser_id\na\nApril\nuser_id\nb\n")
	assert.Equal(t, []bulk.Row{{UserID: "a"}, {UserID: "b"}}, rows)
	rows, _ = parseRows(t, bulk.Members, "Spring,2027\n,\nuser_id,coins\na,5\nAutumn,2027\n,\nuser_id,coins\nb,6\n")
	assert.Equal(t, []bulk.Row{{UserID: "a", Coins: 5}, {UserID: "b", Coins: 6}}, rows)
	_, failed = parseRows(t, bulk.Members, "user_id,email\na,a.x\nuser_id,email\nb,b.x\n")
	assert.Empty(t, failed)
}

// Every pair of forms is joined as cat would join them, with and without the first one's last line ending.
func TestConcatenatedFilesAreParsedWithTheirOwnHeaders(t *testing.T) {
	var formatters []func(string) string
	for _, delimiter := range []string{",", ";", "\t"} {
		for _, lineEnding := range []string{"\n", "\r\n"} {
			for _, byteOrderMark := range []string{"", "\uFEFF"} {
				for _, quote := range []string{"", `"`} {
					formatters = append(formatters, func(file string) string {
						return byteOrderMark + quote + strings.NewReplacer(",", quote+delimiter+quote, "\n", quote+lineEnding+quote).Replace(file) + quote + lineEnding
					})
				}
			}
		}
	}
	a, b, c := bulk.Row{UserID: "a", Coins: 1, Points: 2}, bulk.Row{UserID: "b", Coins: 3, Points: 4}, bulk.Row{UserID: "c", Points: 600}
	for _, formatFirst := range formatters {
		for _, formatSecond := range formatters {
			for _, second := range []string{"user_id,points,coins\nc,600,0", "points,user_id\n600,c"} {
				firstFile, secondFile := formatFirst("user_id,coins,points\na,1,2\nb,3,4"), formatSecond(second)
				rows, failed := parseRows(t, bulk.Members, firstFile+secondFile+"\n=1 2")
				require.Equal(t, []bulk.Row{a, b, c}, rows, firstFile+secondFile)
				require.Len(t, failed, 1, firstFile+secondFile)
				require.Equal(t, 7, failed[0].Line, firstFile+secondFile)

				assertRejected(t, strings.TrimSpace(firstFile)+secondFile, "line 3")
			}
		}
	}
}

func TestMalformedLaterHeaderRejectsTheFile(t *testing.T) {
	for _, header := range []string{
		`user_id,points,no"te,coins`, `user_id,points,"note`, "age,user_id", "user_id;age", "d,4,age,user_id",
		"ID,Points", "Points,uid", "uid;points", "用户ID,积分", "User ID (text),Point balance", "user_id,points,note\rd,6,x", "points,user_id\r6,d",
	} {
		assertRejected(t, "user_id,coins\na,1\n"+header+"\nb,2,x\"y\nc,3\n", "line 3")
	}
	rows, _ := parseRows(t, bulk.Members, "user_id,coins\nuser_id_1,1.5\nuser_id_2,2\n")
	assert.Equal(t, []bulk.Row{{UserID: "user_id_2", Coins: 2}}, rows)
	rows, _ = parseRows(t, bulk.Grants, "user_id,coins,note\na,,no coins\nb,2,"+strings.Repeat("long ", 2000))
	assert.Equal(t, []bulk.Row{{UserID: "b", Coins: 2}}, rows)
	rows, _ = parseRows(t, bulk.Members, "user_id,username\ncoinfan,Level Up\n")
	assert.Equal(t, []bulk.Row{{UserID: "coinfan", Username: "Level Up"}}, rows)
}

func TestEmptyColumnsDetermineTheDelimiterOfAnIDList(t *testing.T) {
	rows, failed := parseRows(t, bulk.Members, "user_id;;\n007;;\n")
	assert.Equal(t, []bulk.Row{{UserID: "007"}}, rows)
	assert.Empty(t, failed)
}

func TestRowWithColumnNamesAsValuesIsNotAHeader(t *testing.T) {
	rows, _ := parseRows(t, bulk.Members, "user_id,username,coins\ncoins,user_id,5\n7,bob,6\n")
	assert.Equal(t, []bulk.Row{{UserID: "coins", Username: "user_id", Coins: 5}, {UserID: "7", Username: "bob", Coins: 6}}, rows)
}
