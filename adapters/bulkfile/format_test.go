package bulkfile_test

import (
	"encoding/csv"
	"hash/crc32"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"

	"perkwallet/domain"
	"perkwallet/domain/bulk"
	"perkwallet/ports"
)

func TestEncodingIsTheOptionOrTheByteOrderMark(t *testing.T) {
	const file = "user_id,username\r\nu1,小雪\r\nu2,张伟\r\n"
	gbk, _ := simplifiedchinese.GBK.NewEncoder().String(file)
	littleEndian, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(file)
	bigEndian, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(file)
	assertRejected(t, gbk, "--encoding gbk")
	for content, encoding := range map[string]string{gbk: "GBK", littleEndian: "", bigEndian: "", "\uFEFF" + file: "gbk"} {
		chunk, err := parseFile(t, content, ports.BulkFileOptions{Kind: bulk.Members, Encoding: encoding})
		require.NoError(t, err)
		assert.Equal(t, []bulk.Row{{UserID: "u1", Username: "小雪"}, {UserID: "u2", Username: "张伟"}}, chunk.Rows)
	}
	_, err := parseFile(t, file, ports.BulkFileOptions{Kind: bulk.Members, Encoding: "ansi"})
	assert.ErrorContains(t, err, `encoding: "ansi" is unknown`)
}

func TestColumnOptionsRenameAndIgnoreColumns(t *testing.T) {
	const file = "#;用户;金币;Level;points\n1;u1;5;40;9\n"
	chunk, err := parseFile(t, file, ports.BulkFileOptions{Kind: bulk.Members, Columns: []string{"用户=user_id", "金币=coins", "#=", "level=", "points="}})
	require.NoError(t, err)
	assert.Equal(t, bulk.Chunk{Rows: []bulk.Row{{UserID: "u1", Coins: 5}}, IgnoredColumns: []string{"#", "Level", "points"}}, chunk)
	for option, expectedMessage := range map[string]string{"coins": "must be THEIRS=OURS", "a=gems": "must be THEIRS=OURS", "a=coins": "names no column", "points=coins": "twice"} {
		_, err := parseFile(t, "user_id,coins,points\n", ports.BulkFileOptions{Kind: bulk.Members, Columns: []string{option}})
		assert.ErrorContains(t, err, expectedMessage, option)
	}
}

func TestTotalsRowsAreFoundByArithmetic(t *testing.T) {
	for rows, expected := range map[string][]string{
		"u1;5 u2;7 Summe;12":                                  {"Summe"},
		"u1;5;1 u2;7;2 Итого;12;3":                            {"Итого"},
		"ann;5 bob;7 Totaal;12 ;;":                            {"Totaal"},
		"u1;5 Summe;5":                                        {"Summe"},
		"u1;5 u2;7,5 Summe;12,5":                              {"u2", "Summe"},
		"Gesamt;12 u1;5 u2;7":                                 {"Gesamt"},
		"u1;5 u2;7 Nord;12 u3;1 u4;2 Sued;3 Summe;15":         {"Nord", "Sued", "Summe"},
		"u1;5 u2;oops u3;$7 u4;3 Summe;15":                    {"u2", "u3", "Summe"},
		"u1;5 u2;$7 u3;3 Summe;8":                             {"u2", "Summe"},
		"u1;5 u2;-2 u3;4 Summe;7":                             {"u2", "Summe"},
		"Gesamtsumme;15 ann5;5 bob5;7 kim;3":                  {"Gesamtsumme"},
		"u1;5 kim;3 u2;4 Nord;12 u3;1 u4;2 eve;4 Sued;7 u5;1": {"Nord", "Sued"},
		"u1;5 u2;7 Gesamt;12 Mittelwert;6 Anzahl;2":           {"Gesamt", "Mittelwert", "Anzahl"},
		"u1;5 u2;7 Mittelwert;6 Gesamt;12":                    {"Mittelwert", "Gesamt"},
		"Gesamt;12 Mittelwert;6 u1;5 u2;7":                    {"Gesamt", "Mittelwert"},
		"u1;5 u2;7 Nord;12 kim;3 u3;1 u4;2 Sued;6":            {"Nord", "kim", "Sued"},
		"u1;5 u2;oops u3;7 kim;3":                             {"u2"},
		"kim;5 u1;5":                                          nil,
		"u1;1 u2;2 u3;3":                                      nil,
		"ann;5 bob;5 eve;10 dan;1":                            nil,
		"ann;5 bob;5":                                         nil,
		"u1;5;1 u2;7;2 eve;12;4":                              nil,
		`ann;5 bob;5 "=""eve""";10`:                           nil,
	} {
		_, failed := parseRows(t, bulk.Members, "user_id;coins;points\n"+strings.ReplaceAll(rows, " ", "\n"))
		var actual []string
		for _, failure := range failed {
			actual = append(actual, failure.UserID)
		}
		assert.Equal(t, expected, actual, rows)
	}
	rows, _ := parseRows(t, bulk.Members, "user_id,username,coins\nv1,A,5\nv2,B,7\nSumme,Gesamt,12\n")
	assert.Equal(t, []bulk.Row{{UserID: "v1", Username: "A", Coins: 5}, {UserID: "v2", Username: "B", Coins: 7}}, rows)
}

func TestOrdinaryCampaignHasNoTotalsRow(t *testing.T) {
	for _, rows := range []string{
		"ann,5 bob,5 eve,10", "eve,10 ann,5 bob,5", "kim,100 u1,100 u2,100 eve,100 u3,100 dan,100", "u1,5 kim,5",
		"u1,5 u2,5 ann,10 bob,5 cy,5 dan,5 eve,5 fay,5 gus,5 hal,5",
	} {
		_, failed := parseRows(t, bulk.Grants, "user_id,coins\n"+strings.ReplaceAll(rows, " ", "\n"))
		assert.Empty(t, failed, rows)
	}
}

func TestUnknownColumnWithNumbersRejectsTheFile(t *testing.T) {
	for column, file := range map[string]string{
		"Guthaben": "user_id,vip_level,vip_expires_at,Guthaben\ne1,1,2029-01-01,700\n",
		"Punkte":   "user_id,coins,Punkte\ne0,5,\ne1,5,9\n",
		"Stufe":    "user_id,coins,points,Stufe\ne1,5,9,2\n",
	} {
		assertRejected(t, file, `--column "`+column+`=OURS"`)
		chunk, err := parseFile(t, file, ports.BulkFileOptions{Kind: bulk.Members, Columns: []string{column + "="}})
		require.NoError(t, err)
		assert.Equal(t, []string{column}, chunk.IgnoredColumns)
		assert.Empty(t, chunk.Failed)
	}
}

func TestCampaignIgnoresNumericUsernames(t *testing.T) {
	chunk, err := parseFile(t, "user_id,User Name,coins\ne1,007,5\ne2,2pac,6\n", ports.BulkFileOptions{Kind: bulk.Grants})
	require.NoError(t, err)
	assert.Equal(t, []string{"User Name"}, chunk.IgnoredColumns)
	assert.Len(t, chunk.Rows, 2)
	assert.Empty(t, chunk.Failed)
}

func TestIDsWithEqualChecksumsAreNotDuplicates(t *testing.T) {
	require.Equal(t, crc32.ChecksumIEEE([]byte("plumless")), crc32.ChecksumIEEE([]byte("buckeroo")))
	rows, failed := parseRows(t, bulk.Members, "user_id\nplumless\nbuckeroo\n007\n=\"007\"\n")
	assert.Equal(t, []bulk.Row{{UserID: "plumless"}, {UserID: "buckeroo"}, {UserID: "007"}}, rows)
	require.Len(t, failed, 1)
	assert.Contains(t, failed[0].Message, "also on line 4")
}

func TestAnyCellDeterminesItsColumnsDateOrder(t *testing.T) {
	for cells, expected := range map[string]string{
		"3/4/2029;11/25/2028":          "2029-03-04 00:00;2028-11-25 00:00",
		"3.4.2029;25.11.2028 13:30":    "2029-04-03 00:00;2028-11-25 13:30",
		"3/4/29;11/25/28 1:30 PM":      "2029-03-04 00:00;2028-11-25 13:30",
		"25-Nov-28;2028/11/25 1:30 PM": "2028-11-25 00:00;2028-11-25 13:30",
		"3/4/2029;4/4/2029":            "2029-04-04 00:00",
		"3/4/2029;1/25/2029;26/1/2029": "2029-01-25 00:00;2029-01-26 00:00",
	} {
		rows, _ := parseRows(t, bulk.Members, "user_id,vip_level,vip_expires_at\n"+formatRows(",1,", cells))
		var actual []string
		for _, row := range rows {
			actual = append(actual, time.UnixMilli(int64(row.VipExpiresAt)).UTC().Format("2006-01-02 15:04"))
		}
		assert.Equal(t, expected, strings.Join(actual, ";"), cells)
	}
}

// formatRows returns one row for each semicolon-separated cell: a unique id, the infix, and the quoted cell.
func formatRows(infix, cells string) (rows string) {
	for index, cell := range strings.Split(cells, ";") {
		rows += strings.Repeat("1", index+1) + infix + `"` + cell + "\"\n"
	}
	return rows
}

func TestAnyCellDeterminesItsColumnsThousandsSeparator(t *testing.T) {
	for cells, expected := range map[string][]domain.Amount{
		"1,500;1,234,567;4.5E+01":   {1500, 1_234_567, 45},
		"1.500;2.000,00":            {1500, 2000},
		"1.500;1,234,567":           {1_234_567},
		"1,500;1,234,567;1.234.567": {1_234_567, 1_234_567},
		"1,500;2,500;7":             {7},
	} {
		rows, _ := parseRows(t, bulk.Members, "user_id,coins\n"+formatRows(",", cells))
		var actual []domain.Amount
		for _, row := range rows {
			actual = append(actual, row.Coins)
		}
		assert.Equal(t, expected, actual, cells)
	}
}

func TestLongIDEndingInZerosFailsUnlessLiteral(t *testing.T) {
	rows, failed := parseRows(t, bulk.Members, "user_id\n123456789012345000\n123456789012345678\n123456789012345679\n=\"223456789012345000\"\n")
	assert.Equal(t, []bulk.Row{{UserID: "123456789012345678"}, {UserID: "123456789012345679"}, {UserID: "223456789012345000"}}, rows)
	require.Len(t, failed, 1)
	assert.Contains(t, failed[0].Message, "rounded")
}

func TestCorrectedFailuresFileIsValidInput(t *testing.T) {
	_, failed := parseRows(t, bulk.Members, "user_id,username,coins,points\n007,=张伟,1.5,\"1,500\"\n-a,'@b,1.5,\"1,234,567\"\nc1,Smith,1,2,3\n")
	var file strings.Builder
	require.NoError(t, csv.NewWriter(&file).WriteAll(append([][]string{bulk.FormatFailureHeader(bulk.Members)}, bulk.FormatFailures(failed)...)))
	rows, failed := parseRows(t, bulk.Members, strings.ReplaceAll(file.String(), `"=""1.5"""`, "2"))
	assert.Equal(t, []bulk.Row{{UserID: "007", Username: "=张伟", Coins: 2, Points: 1500}, {UserID: "-a", Username: "'@b", Coins: 2, Points: 1_234_567}}, rows)
	require.Len(t, failed, 1, "a malformed row must not become valid without an edit")
	assert.Contains(t, failed[0].Message, "clear its message cell")
}
