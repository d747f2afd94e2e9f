//go:build wireinject

package perkwallet

import (
	"context"

	"github.com/google/wire"

	"perkwallet/adapters/clock"
	"perkwallet/adapters/httpapi"
	"perkwallet/application"
	"perkwallet/bootstrap"
	"perkwallet/ports"
)

// NewServer assembles an instance. Call cleanup when it has stopped.
func NewServer(ctx context.Context, config bootstrap.Config, version httpapi.Version) (server *bootstrap.Server, cleanup func(), err error) {
	panic(wire.Build(bootstrap.PlatformSet, bootstrap.StoreSet, bootstrap.ApplicationSet, bootstrap.ServerSet))
}

// NewServices assembles the use cases alone, for commands that do one thing and exit.
func NewServices(ctx context.Context, config bootstrap.Config) (services application.Services, cleanup func(), err error) {
	panic(wire.Build(bootstrap.PlatformSet, bootstrap.StoreSet, bootstrap.ApplicationSet))
}

// NewServicesOn assembles the use cases on a database and a clock that the caller controls.
func NewServicesOn(config bootstrap.Config, db ports.Database, credentials ports.Credentials, business *clock.Clock) (services application.Services, cleanup func(), err error) {
	panic(wire.Build(wire.Bind(new(ports.Clock), new(*clock.Clock)), bootstrap.SupportSet, bootstrap.StoreSet, bootstrap.ApplicationSet))
}
