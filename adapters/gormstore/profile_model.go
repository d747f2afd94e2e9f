package gormstore

import (
	"perkwallet/domain"
	"perkwallet/domain/profile"
	"perkwallet/ports"
)

type profileModel struct {
	UserID    domain.UserID  `gorm:"column:id;primaryKey;type:text"`
	Username  string         `gorm:"column:username;type:text"`
	AvatarURL *string        `gorm:"column:avatar_url;type:text"`
	Bio       *string        `gorm:"column:bio;type:text"`
	Settings  domain.Object  `gorm:"column:settings;type:jsonb"`
	CreatedAt domain.Millis  `gorm:"column:created_at;type:timestamptz"`
	UpdatedAt domain.Millis  `gorm:"column:updated_at;type:timestamptz"`
	DeletedAt *domain.Millis `gorm:"column:deleted_at;type:timestamptz"`
}

func (profileModel) TableName() string { return "profiles" }

func newProfileModel(row profile.Profile) profileModel { return profileModel(row) }

func (m profileModel) toDomain() profile.Profile { return profile.Profile(m) }

// userStatusModel is the part of a profile that gives the domain.UserStatus.
type userStatusModel struct {
	UserID    domain.UserID  `gorm:"column:id;type:text"`
	DeletedAt *domain.Millis `gorm:"column:deleted_at;type:timestamptz"`
}

func (userStatusModel) TableName() string { return "profiles" }

func (m userStatusModel) toDomain() ports.UserLock {
	return ports.UserLock{User: m.UserID, Status: getUserStatus(m.DeletedAt != nil)}
}
