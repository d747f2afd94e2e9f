package membership

import (
	"context"

	"perkwallet/application/pipeline"
	"perkwallet/domain"
	"perkwallet/domain/vip"
)

// PackageList is the data of a client's VIP purchase page.
type PackageList struct {
	Program vip.Program   `json:"program"`
	Levels  []vip.Package `json:"levels"`
	StateReply
}

// ListPackages returns the active levels, each with a quote for its purchase.
func (s *Service) ListPackages(ctx context.Context, caller domain.RequestContext) (PackageList, error) {
	return s.pipeline.RunQuery(ctx, readPackages{s, caller})
}

type readPackages struct {
	*Service
	caller domain.RequestContext
}

func (q readPackages) Scope() pipeline.Scope { return pipeline.Scope{RequestContext: q.caller} }

func (q readPackages) DeclareReads(p *pipeline.ReadPlan) {
	q.DeclareState(p, p.User)
	q.coins.DeclareAccount(p)
	q.rebates.DeclareLastRun(p) // A quote must use the same tx.Now as a purchase.
}

func (q readPackages) Execute(tx *pipeline.Tx) (PackageList, error) {
	catalog := q.catalog.GetCatalog(tx)
	levels := catalog.ListPackages(q.getMembership(tx).Schedule, q.coins.GetAccount(tx), tx.Now)
	return PackageList{Program: catalog.Program, Levels: levels, StateReply: q.newStateReply(tx)}, nil
}
