// Package backpack is users' inventories: the app's resources, and entitlements to them.
//
// An entitlement's expiry is absolute, and equipping or unequipping does not change it. A user has
// at most one entitlement to a decoration, and one slot for each type of resource. Trial cards are
// entitlements too, but their rules are in package vip.
package backpack

import (
	"fmt"
	"slices"

	"perkwallet/domain"
)

// CardType is the resource type of a trial card. Every other type is a decoration.
const CardType ResourceType = "vip_trial_card"

// The limits of an app's resources, all of which are cached in memory.
const (
	MaxResources     = 10_000
	MaxGroups        = 2_000
	MaxMetadataBytes = 8 << 10
)

// The errors of the backpack.
var (
	ErrResourceNotFound    = domain.NewNotFoundError("resource")
	ErrGroupNotFound       = domain.NewNotFoundError("resource group")
	ErrEntitlementNotFound = domain.NewNotFoundError("entitlement")
	ErrEntitlementExpired  = domain.NewConflictError("ENTITLEMENT_EXPIRED", "the entitlement has expired")
)

// ResourceID names a resource. Zero is none. No two apps share an id.
type ResourceID int64

// GroupID names a group, in the same way.
type GroupID int64

// ResourceType is the slot that a resource is equipped in, such as avatar_frame. Apps choose their own.
type ResourceType string

// Appearance is what a client needs to draw a resource.
type Appearance struct {
	ResourceType ResourceType `json:"resource_type"`
	Name         string       `json:"name" minLength:"1" maxLength:"100"`
	AssetURL     string       `json:"asset_url" required:"false" maxLength:"2048"`
}

// Resource is something that users can hold.
type Resource struct {
	ResourceID ResourceID `json:"resource_id" readOnly:"true" required:"false" doc:"Given by the service, and in every reply."`
	Appearance
	MetadataJSON domain.Object `json:"metadata_json" required:"false"`
}

// Validate checks asset_url and the size of metadata_json.
func (r Resource) Validate() error {
	if err := domain.ValidateLink("asset_url", r.AssetURL); err != nil {
		return err
	}
	return r.MetadataJSON.ValidateSize("metadata_json", MaxMetadataBytes)
}

// Group is a set of decorations that a level gives. It never changes.
type Group struct {
	ResourceGroupID GroupID `json:"resource_group_id" readOnly:"true" required:"false" doc:"Given by the service, and in every reply."`
	Name            string  `json:"name" minLength:"1" maxLength:"100"`
	Items           []Item  `json:"items" maxItems:"100"`
}

// Item is one decoration of a group.
type Item struct {
	ResourceID ResourceID      `json:"resource_id" minimum:"1"`
	DurationMs domain.Duration `json:"duration_ms,omitzero" doc:"Added to what the user still holds. Without it the item follows the membership."`
}

// Library is all of an app's resources and groups.
type Library struct {
	Resources map[ResourceID]Resource
	Groups    map[GroupID]Group
}

// GetAppearance returns how a resource is drawn, or nil for none.
func (l Library) GetAppearance(id ResourceID) *Appearance {
	if resource, ok := l.Resources[id]; ok {
		return &resource.Appearance
	}
	return nil
}

// GetResource returns the resource that field names.
func (l Library) GetResource(field string, id ResourceID) (Resource, error) {
	resource, ok := l.Resources[id]
	if !ok {
		return resource, ErrResourceNotFound.WithMessagef("%s: this app has no resource %d", field, id)
	}
	return resource, nil
}

// GetDecoration is GetResource for a field that cannot be a trial card.
func (l Library) GetDecoration(field string, id ResourceID) (Resource, error) {
	resource, err := l.GetResource(field, id)
	if err == nil && resource.ResourceType == CardType {
		err = domain.NewInvalidError(field, "resource %d is a trial card, which only a card grant can give", id)
	}
	return resource, err
}

// ValidateResource returns the first validation error in a resource that is to be added.
func (l Library) ValidateResource(resource Resource) error {
	if len(l.Resources) >= MaxResources {
		return domain.ErrLimitExceeded.WithMessagef("an app has at most %d resources", MaxResources)
	}
	return resource.Validate()
}

// ValidateGroup returns the first validation error in a group that is to be added.
func (l Library) ValidateGroup(group Group) error {
	if len(l.Groups) >= MaxGroups {
		return domain.ErrLimitExceeded.WithMessagef("an app has at most %d resource groups", MaxGroups)
	}
	for i, item := range group.Items {
		field := fmt.Sprintf("items[%d].resource_id", i)
		if _, err := l.GetDecoration(field, item.ResourceID); err != nil {
			return err
		}
		if slices.ContainsFunc(group.Items[:i], func(previous Item) bool { return previous.ResourceID == item.ResourceID }) {
			return domain.NewInvalidError(field, "resource %d is listed twice", item.ResourceID)
		}
	}
	return nil
}
