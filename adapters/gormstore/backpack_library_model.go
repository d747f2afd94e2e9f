package gormstore

import (
	"perkwallet/domain"
	"perkwallet/domain/backpack"
)

type resourceModel struct {
	ResourceID   backpack.ResourceID   `gorm:"column:resource_id;primaryKey;type:bigint"`
	ResourceType backpack.ResourceType `gorm:"column:resource_type;type:text"`
	Name         string                `gorm:"column:name;type:text"`
	AssetURL     string                `gorm:"column:asset_url;type:text"`
	MetadataJSON domain.Object         `gorm:"column:metadata_json;type:jsonb"`
}

func (resourceModel) TableName() string { return "resources" }

func newResourceModel(row backpack.Resource) resourceModel {
	return resourceModel{
		ResourceID: row.ResourceID, ResourceType: row.ResourceType, Name: row.Name, AssetURL: row.AssetURL,
		MetadataJSON: row.MetadataJSON,
	}
}

func (m resourceModel) toDomain() backpack.Resource {
	return backpack.Resource{
		ResourceID: m.ResourceID, ResourceType: m.ResourceType, Name: m.Name, AssetURL: m.AssetURL,
		MetadataJSON: m.MetadataJSON,
	}
}

type resourceGroupModel struct {
	ResourceGroupID backpack.GroupID `gorm:"column:resource_group_id;primaryKey;type:bigint"`
	Name            string           `gorm:"column:name;type:text"`
	Items           []backpack.Item  `gorm:"column:items;type:jsonb;serializer:jsonv2"`
}

func (resourceGroupModel) TableName() string { return "resource_groups" }

func newResourceGroupModel(row backpack.Group) resourceGroupModel { return resourceGroupModel(row) }

func (m resourceGroupModel) toDomain() backpack.Group { return backpack.Group(m) }
