// Package perkwallet holds the injectors that cmd/perkwallet calls. wire generates wire_gen.go from
// wire.go and the provider sets in package bootstrap.
package perkwallet
