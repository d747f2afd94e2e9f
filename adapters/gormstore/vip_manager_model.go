package gormstore

import (
	"perkwallet/domain"
	"perkwallet/domain/vip"
)

type managerModel struct {
	UserID      domain.UserID `gorm:"column:user_id;primaryKey;type:text"`
	CreatedAtMs domain.Millis `gorm:"column:created_at_ms;type:bigint"`
}

func (managerModel) TableName() string { return "vip_managers" }

func newManagerModel(row vip.Manager) managerModel { return managerModel(row) }

func (m managerModel) toDomain() vip.Manager { return vip.Manager(m) }
