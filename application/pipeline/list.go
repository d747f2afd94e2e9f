package pipeline

import (
	"context"

	"perkwallet/domain"
	"perkwallet/ports"
	"perkwallet/ports/paging"
)

// ListForApp reads a page of one of the app's lists.
func (p *Pipeline) ListForApp[T any](ctx context.Context, caller domain.RequestContext, page paging.PageRequest,
	list func(ports.Batch, paging.PageRequest, *paging.Page[T]),
) (paging.Page[T], error) {
	return p.RunScan(ctx, Scope{RequestContext: caller}, func(b ports.Batch, into *paging.Page[T]) { list(b, page, into) })
}

// ListForUser reads a page of one of the user's lists.
func (p *Pipeline) ListForUser[T any](ctx context.Context, caller domain.RequestContext, page paging.PageRequest,
	list func(ports.Batch, domain.UserID, paging.PageRequest, *paging.Page[T]),
) (paging.Page[T], error) {
	return p.RunScan(ctx, Scope{RequestContext: caller}, func(b ports.Batch, into *paging.Page[T]) { list(b, caller.User, page, into) })
}
