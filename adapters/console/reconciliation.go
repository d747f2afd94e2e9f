package console

func newReconciliationPage() *page {
	return &page{
		name: "reconciliation", Title: "Reconciliation", Description: "Checks every balance against its ledger, and every order, rebate and charge against its entry.",
		// The check reads every ledger, so opening the page does not start it.
		loadData: func(req *pageRequest) (any, error) {
			if !req.query.Has("check") {
				return nil, nil
			}
			return req.services.Reconciler.ReconcileApp(req, req.Caller)
		},
	}
}
