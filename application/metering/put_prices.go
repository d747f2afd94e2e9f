package metering

import (
	"cmp"
	"context"

	"perkwallet/application/pipeline"
	"perkwallet/domain"
	"perkwallet/domain/audit"
	"perkwallet/domain/chat"
	"perkwallet/ports"
)

// PutPrices replaces the table. The next message pays the new price, even under an older hold.
func (s *Prices) PutPrices(ctx context.Context, caller domain.RequestContext, table chat.PriceTable) (chat.PriceTable, error) {
	return s.updateTable(ctx, caller, func(chat.PriceTable) (chat.PriceTable, error) { return table, nil })
}

// ReplaceModelPrices substitutes replacements for modelCode's prices, and preserves concurrent edits of other models.
func (s *Prices) ReplaceModelPrices(ctx context.Context, caller domain.RequestContext, modelCode string, precondition pipeline.Precondition[chat.PriceTable], replacements ...chat.ModelPrice) (chat.PriceTable, error) {
	return s.updateTable(ctx, caller, func(table chat.PriceTable) (chat.PriceTable, error) {
		return table.ReplaceModel(modelCode, replacements...), precondition(table)
	})
}

func (s *Prices) updateTable(ctx context.Context, caller domain.RequestContext, edit func(chat.PriceTable) (chat.PriceTable, error)) (after chat.PriceTable, err error) {
	err = s.pipeline.RunConfigTx(ctx, caller.App, func(ctx context.Context, tx ports.Tx) error {
		before, err := s.table.Read(ctx, tx)
		if err == nil {
			after, err = edit(before)
		}
		if err = cmp.Or(err, after.Validate()); err != nil {
			return err
		}
		s.store.ReplacePrices(tx, after)
		s.audit.RecordInBatch(tx, caller, audit.Change{Action: "model_prices.put", Target: string(caller.App), Before: before, After: after})
		return nil
	})
	return after, err
}
