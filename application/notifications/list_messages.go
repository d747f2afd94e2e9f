package notifications

import (
	"context"
	"strings"

	"perkwallet/domain"
	"perkwallet/domain/inbox"
	"perkwallet/domain/profile"
	"perkwallet/ports/paging"
)

// ListMessages returns a page of the user's messages, titled in their language.
func (s *Service) ListMessages(ctx context.Context, caller domain.RequestContext, page paging.PageRequest) (paging.Page[inbox.Message], error) {
	found, err := s.pipeline.ListForUser(ctx, caller, page, s.store.ListInboxMessages)
	if err != nil || len(found.Items) == 0 {
		return found, err
	}
	reader, err := s.users.GetUser(ctx, caller)
	title := translateTitle(reader)
	for i := range found.Items {
		found.Items[i].Title = title
	}
	return found, err
}

// translateTitle returns the title of a rebate message in reader's interface language. If the settings
// name no language it uses that of the default settings, which is Chinese.
func translateTitle(reader profile.Profile) string {
	var settings struct {
		Preferences struct {
			InterfaceLanguage string `json:"interface_language"`
		} `json:"preferences"`
	}
	_ = domain.JSON(reader.Settings).Decode(&settings) // Settings of another shape name no language.
	language, _, _ := strings.Cut(settings.Preferences.InterfaceLanguage, "-")
	if language == "" || strings.EqualFold(language, "zh") {
		return "VIP金币返现"
	}
	return "VIP coin rebate"
}
