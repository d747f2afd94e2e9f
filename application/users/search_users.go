package users

import (
	"context"
	"slices"
	"strings"

	"perkwallet/application/pipeline"
	"perkwallet/domain"
	"perkwallet/domain/profile"
	"perkwallet/ports"
	"perkwallet/ports/paging"
)

// UserSearch is an operator's search.
type UserSearch struct {
	Q string `query:"q" maxLength:"255" doc:"The start of a user id, or of a username in any ASCII case. Empty lists everyone."`
}

// SearchUsers lists the users whose id begins with the query, and then those whose name does. Each part
// is a range of one index, so a page costs the same however many users there are.
func (s *Service) SearchUsers(ctx context.Context, caller domain.RequestContext, search UserSearch, page paging.PageRequest) (paging.Page[profile.Profile], error) {
	// A cursor is the last user's id, followed by a slash and their name after the id matches are exhausted.
	id, name, isInNameRange := strings.Cut(domain.ValueOrZero(page.After).Text, "/")
	type searchMatches struct{ byID, byName []profile.Profile }
	matches, err := s.pipeline.RunScan(ctx, pipeline.Scope{RequestContext: caller}, func(b ports.Batch, into *searchMatches) {
		after := profile.Profile{UserID: domain.UserID(id), Username: name}
		if !isInNameRange {
			s.store.SearchIDs(b, search.Q, after.UserID, page.Limit+1, &into.byID)
			after = profile.Profile{}
		}
		if search.Q != "" {
			s.store.SearchNames(b, search.Q, after, page.Limit+1, &into.byName)
		}
	})
	found := slices.Concat(matches.byID, matches.byName)
	if err != nil || len(found) <= page.Limit {
		return paging.Page[profile.Profile]{Items: found}, err
	}
	last := found[page.Limit-1]
	next := paging.Position{Text: string(last.UserID)}
	if !strings.HasPrefix(next.Text, search.Q) {
		next.Text += "/" + last.Username
	}
	return paging.Page[profile.Profile]{Items: found[:page.Limit], NextCursor: next.EncodeCursor()}, nil
}
