package bulkfile_test

import (
	"archive/zip"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"perkwallet/domain/bulk"
)

func serializeWorkbook(t *testing.T, workbook *excelize.File) string {
	t.Helper()
	content, err := workbook.WriteToBuffer()
	require.NoError(t, err)
	return content.String()
}

func TestWorkbookCellsAreReadByValue(t *testing.T) {
	for _, isDate1904 := range []bool{false, true} {
		workbook := excelize.NewFile()
		require.NoError(t, workbook.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &isDate1904}))
		_, err := workbook.NewSheet("Members")
		require.NoError(t, err)
		for index, row := range [][]any{
			{"Export"}, {}, {"User ID", "username", "coins", "vip_level", "vip_expires_at"},
			{417, "张伟", 1500, 2, time.Date(2028, 3, 4, 1, 0, 0, 0, time.UTC)},
			{"007", nil, nil, 1, int64(march4Millis)},
			{"fraction", nil, 12.4},
			{123456789012345678.0, nil, 5},
		} {
			require.NoError(t, workbook.SetSheetRow("Members", "A"+strconv.Itoa(index+1), &row))
		}
		for cell, format := range map[string]string{"A4": "00000", "C4": `#,##0 "coins"`, "C6": "0", "E4": "d/m"} {
			style, err := workbook.NewStyle(&excelize.Style{CustomNumFmt: &format})
			require.NoError(t, err)
			require.NoError(t, workbook.SetCellStyle("Members", cell, cell, style))
		}
		rows, failed := parseRows(t, bulk.Members, serializeWorkbook(t, workbook))
		assert.Equal(t, []bulk.Row{
			{UserID: "00417", Username: "张伟", Coins: 1500, VipLevel: 2, VipExpiresAt: march4Millis + 3_600_000}, {UserID: "007", VipLevel: 1, VipExpiresAt: march4Millis},
		}, rows)
		require.Len(t, failed, 2)
		assert.Equal(t, 6, failed[0].Line)
		assert.Contains(t, failed[0].Message, "has a fraction")
		assert.Contains(t, failed[1].Message, "spreadsheet")

		require.NoError(t, workbook.SetCellStr("Sheet1", "A1", "user_id"))
		assertRejected(t, serializeWorkbook(t, workbook), `"Sheet1" and "Members"`)
	}
}

func TestFormulaWithoutStoredResultRejectsTheWorkbook(t *testing.T) {
	workbook := excelize.NewFile()
	writer, err := workbook.NewStreamWriter("Sheet1")
	require.NoError(t, err)
	require.NoError(t, writer.SetRow("A1", []any{"user_id", "coins"}))
	require.NoError(t, writer.SetRow("A2", []any{"u1", excelize.Cell{Formula: "1+1"}}))
	require.NoError(t, writer.Flush())
	assertRejected(t, serializeWorkbook(t, workbook), "formula with no stored result")
}

func TestOversizedWorkbookIsRejectedBeforeDecompression(t *testing.T) {
	var content strings.Builder
	archive := zip.NewWriter(&content)
	_, err := archive.CreateRaw(&zip.FileHeader{Name: "xl/worksheets/sheet1.xml", Method: zip.Deflate, UncompressedSize64: 33 << 20})
	require.NoError(t, err)
	require.NoError(t, archive.Close())
	assertRejected(t, content.String(), "unpacks to more than 32 MiB")
}
