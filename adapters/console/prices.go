package console

import "perkwallet/domain/chat"

func newPricesPage() *page {
	const successMessage = "The prices have been saved."
	return &page{
		name: "prices", Title: "Model prices", Description: "What an answer costs in points: a fixed part, and a part for its tokens, rounded up.",
		loadData: func(req *pageRequest) (any, error) { return req.services.Prices.GetPrices(req, req.Caller) },
		actions: map[string]*action{
			"add":  {Title: "Add a model", successMessage: successMessage, loadFields: loadPriceFields, run: savePrice},
			"edit": {Title: "Change the price", shortTitle: "Edit", Description: "The next message pays the new price.", successMessage: successMessage, loadFields: loadPriceFields, run: savePrice},
			"remove": {
				Title: "Remove the model", shortTitle: "Remove", Description: "Its answers are then refused, unless they come with a hold or a price of their own.",
				successMessage: successMessage, IsDestructive: true, loadStoredFields: loadPriceFields, run: removePrice,
			},
		},
	}
}

func loadPriceFields(req *pageRequest) ([]field, error) {
	table, err := req.services.Prices.GetPrices(req, req.Caller)
	return req.buildPriceFields(table), err
}

// buildPriceFields returns the form of the model in the query. Its values are empty if that model has been removed.
func (req *pageRequest) buildPriceFields(table chat.PriceTable) []field {
	var price chat.ModelPrice
	index := table.FindIndex(req.getItemParam())
	if index >= 0 {
		price = table.Models[index]
	}
	buildPointsField := func(name, label string, points any) field {
		f := field{Name: name, Label: label, Kind: kindInteger, Required: true, IsHalfWidth: true}
		if index >= 0 || req.getItemParam() == "" {
			f.Value = formatText(points)
		}
		return f
	}
	return []field{
		{Name: "model_code", Label: "Model", Value: price.ModelCode, Required: true, IsHalfWidth: true},
		buildPointsField("points_per_message", "Per message", price.PointsPerMessage),
		buildPointsField("input_points_per_mtok", "Per million input tokens", price.InputPointsPerMtok),
		buildPointsField("output_points_per_mtok", "Per million output tokens", price.OutputPointsPerMtok),
	}
}

func savePrice(req *pageRequest) error {
	price, err := req.decodeForm[chat.ModelPrice]()
	if err == nil {
		_, err = req.services.Prices.ReplaceModelPrices(req, req.Caller, req.getItemParam(), req.buildPrecondition(req.buildPriceFields), price)
	}
	return err
}

func removePrice(req *pageRequest) error {
	_, err := req.services.Prices.ReplaceModelPrices(req, req.Caller, req.getItemParam(), req.buildPrecondition(req.buildPriceFields))
	return err
}
