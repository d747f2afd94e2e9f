package console

import (
	"context"
	"encoding/csv"
	"mime"
	"time"

	"perkwallet/domain"
	"perkwallet/domain/ledger"
	"perkwallet/domain/points"
	"perkwallet/domain/spreadsheet"
	"perkwallet/ports/paging"
)

// exportLedger streams a user's coin or point ledger as CSV, newest first, with cursor pagination.
func (req *pageRequest) exportLedger() error {
	if err := req.authenticateSession(); err != nil {
		return err
	}
	caller, err := req.buildUserCaller()
	if err != nil {
		return err
	}
	if req.query.Get("tab") == "points" {
		return req.writeLedgerCSV(caller, "points", req.services.Points.ListEntries, formatPointEntry, "id", "change_type", "event_id", "session_id", "model_code", "operator_id")
	}
	return req.writeLedgerCSV(caller, "coins", req.services.Coins.ListEntries, formatCoinEntry, "transaction_id", "kind", "reason", "external_ref", "ticket_id", "command_id", "operator_id")
}

func formatCoinEntry(e ledger.CoinEntry) []string {
	return formatLedgerCells(e.CreatedAtMs, e.Line, e.TransactionID, e.Kind, e.Reason, e.ExternalRef, e.TicketID, e.CommandID, e.OperatorID)
}

func formatPointEntry(e points.Entry) []string {
	session := ""
	if e.BizID != nil {
		session = e.BizID.String()
	}
	return formatLedgerCells(e.CreatedAt, e.Line, e.ID, e.ChangeType, e.EventID, session, domain.ValueOrZero(e.Metadata.Charge).ModelCode, domain.ValueOrZero(e.OperatorID))
}

// formatLedgerCells escapes each of texts. The signed amount is not user input, and stays numeric.
func formatLedgerCells(createdAt domain.Millis, line ledger.Line, texts ...any) []string {
	formatEntry := []string{time.UnixMilli(int64(createdAt)).UTC().Format("2006-01-02T15:04:05.000Z"), formatText(domain.Amount(line.Direction) * line.Amount), formatText(line.BalanceAfter)}
	for _, value := range texts {
		formatEntry = append(formatEntry, spreadsheet.EscapeText(formatText(value)))
	}
	return formatEntry
}

func (req *pageRequest) writeLedgerCSV[T any](caller domain.RequestContext, asset string, list func(context.Context, domain.RequestContext, paging.PageRequest) (paging.Page[T], error),
	formatEntry func(T) []string, columns ...string,
) error {
	page, err := list(req, caller, paging.PageRequest{Limit: paging.MaxPageSize})
	if err != nil {
		return err
	}
	req.writer.Header().Set("Content-Type", "text/csv; charset=utf-8")
	req.writer.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": asset + "-" + string(caller.User) + ".csv"}))
	file := csv.NewWriter(req.writer)
	records := [][]string{append([]string{spreadsheet.ByteOrderMark + "time", "amount", "balance_after"}, columns...)}
	for err == nil {
		for _, item := range page.Items {
			records = append(records, formatEntry(item))
		}
		if err = file.WriteAll(records); err != nil || page.NextCursor == "" {
			break
		}
		next, _ := paging.NewPageRequest(paging.MaxPageSize, page.NextCursor)
		records = nil
		page, err = list(req, caller, next)
	}
	if req.loggedErr = err; err != nil {
		// The status code has been sent, so the last record reports the truncation.
		_ = file.WriteAll([][]string{{req.Language.translate("The export failed here, and is not complete.")}})
	}
	return nil
}
