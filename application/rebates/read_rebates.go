package rebates

import (
	"context"
	"slices"
	"uuid"

	"perkwallet/application/pipeline"
	"perkwallet/domain"
	"perkwallet/domain/rebate"
	"perkwallet/ports/paging"
)

// CurrentRebate is the user's rebate for the current UTC day, if one has been issued.
type CurrentRebate struct {
	Found  bool         `json:"found"`
	Rebate *rebate.View `json:"rebate"`
}

// GetCurrentRebate returns today's rebate.
func (s *Service) GetCurrentRebate(ctx context.Context, caller domain.RequestContext) (CurrentRebate, error) {
	found, err := s.pipeline.RunQuery(ctx, readRebates{s, caller, []domain.Day{s.pipeline.Now().Day()}})
	if len(found) == 0 {
		return CurrentRebate{}, err
	}
	return CurrentRebate{Found: true, Rebate: &found[0]}, nil
}

// RebateQuery selects rebates by id, or else a page of all of them.
type RebateQuery struct {
	RebateIDs []uuid.UUID `json:"rebate_ids,omitzero" maxItems:"100" doc:"Ids that are not the user's are left out of the answer."`
	Limit     int         `json:"limit,omitzero" minimum:"1" maximum:"100"`
	Cursor    string      `json:"cursor,omitzero" maxLength:"1024"`
}

// GetStatuses returns some of the user's rebates, newest first.
func (s *Service) GetStatuses(ctx context.Context, caller domain.RequestContext, request RebateQuery) (paging.Page[rebate.View], error) {
	page, err := paging.NewPageRequest(request.Limit, request.Cursor)
	switch {
	case err != nil:
		return paging.Page[rebate.View]{}, err
	case request.RebateIDs == nil:
		return s.ListRebates(ctx, caller, page)
	case request.Limit != 0 || request.Cursor != "":
		return paging.Page[rebate.View]{}, domain.NewInvalidError("rebate_ids", "cannot be given with limit or cursor")
	}
	days := make([]domain.Day, len(request.RebateIDs))
	for i, id := range request.RebateIDs {
		days[i] = rebate.GetDayFromID(id)
	}
	slices.Sort(days)
	slices.Reverse(days)
	found, err := s.pipeline.RunQuery(ctx, readRebates{s, caller, slices.Compact(days)})
	isUnrequested := func(r rebate.View) bool { return !slices.Contains(request.RebateIDs, r.RebateID) }
	return paging.Page[rebate.View]{Items: slices.DeleteFunc(found, isUnrequested)}, err
}

// ListRebates returns a page of the user's rebates.
func (s *Service) ListRebates(ctx context.Context, caller domain.RequestContext, page paging.PageRequest) (paging.Page[rebate.View], error) {
	found, err := s.pipeline.ListForUser(ctx, caller, page, s.store.ListRebates)
	now := s.pipeline.Now()
	return found.Map(func(r rebate.Rebate) rebate.View { return r.At(now) }), err
}

type readRebates struct {
	*Service
	caller domain.RequestContext
	days   []domain.Day
}

func (q readRebates) Scope() pipeline.Scope { return pipeline.Scope{RequestContext: q.caller} }

func (q readRebates) DeclareReads(p *pipeline.ReadPlan) {
	q.runs.Prefetch(p)
	for _, day := range q.days {
		q.rebates.Prefetch(p, p.User, day)
	}
}

func (q readRebates) Execute(tx *pipeline.Tx) (views []rebate.View, _ error) {
	for _, day := range q.days {
		if found, ok := q.rebates.Get(tx, tx.User, day); ok && !q.runs.Get(tx).IsRevoked(found) {
			views = append(views, found.At(tx.Now))
		}
	}
	return views, nil
}
