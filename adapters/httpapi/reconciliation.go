package httpapi

func (a *API) registerReconciliationRoutes() {
	a.registerWithoutInput(route{pattern: "GET /v1/admin/reconciliation", operationID: "reconcile", tag: "Set-up",
		summary: "Check every balance, total and membership against its ledger or history"}, a.services.Reconciler.ReconcileApp)
}
