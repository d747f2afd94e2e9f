package gormstore

import (
	"perkwallet/domain"
	"perkwallet/domain/app"
)

type appModel struct {
	Code           domain.AppCode    `gorm:"column:app_code;primaryKey;type:text"`
	Name           string            `gorm:"column:name;type:text"`
	Preset         string            `gorm:"column:preset;type:text"`
	WelcomePoints  domain.Amount     `gorm:"column:welcome_points;type:bigint"`
	Secret         string            `gorm:"column:hs256_secret;type:text"`
	JwksURL        string            `gorm:"column:jwks_url;type:text"`
	Issuer         string            `gorm:"column:issuer;type:text"`
	Audience       string            `gorm:"column:audience;type:text"`
	AllowAnonymous bool              `gorm:"column:allow_anonymous;type:boolean"`
	ProfileWrites  app.ProfileWriter `gorm:"column:profile_writes;type:text"`
	CorsOrigins    []string          `gorm:"column:cors_origins;type:jsonb;serializer:jsonv2"`
	CreatedAtMs    domain.Millis     `gorm:"column:created_at_ms;type:bigint"`
}

func (appModel) TableName() string { return "apps" }

func newAppModel(row app.App) appModel {
	return appModel{
		Code: row.Code, Name: row.Name, Preset: row.Preset, WelcomePoints: row.WelcomePoints, Secret: row.Secret,
		JwksURL: row.JwksURL, Issuer: row.Issuer, Audience: row.Audience, AllowAnonymous: row.AllowAnonymous,
		ProfileWrites: row.ProfileWrites, CorsOrigins: row.CorsOrigins, CreatedAtMs: row.CreatedAtMs,
	}
}

func (m appModel) toDomain() app.App {
	return app.App{
		Code: m.Code, Name: m.Name, Preset: m.Preset, WelcomePoints: m.WelcomePoints, Secret: m.Secret, JwksURL: m.JwksURL,
		Issuer: m.Issuer, Audience: m.Audience, AllowAnonymous: m.AllowAnonymous, ProfileWrites: m.ProfileWrites,
		CorsOrigins: m.CorsOrigins, CreatedAtMs: m.CreatedAtMs,
	}
}
