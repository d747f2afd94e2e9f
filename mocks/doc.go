// Package mocks holds a generated golang/mock implementation of every interface in ports.
// Run `go generate ./mocks` after changing a port. application/applicationtest wires the services on them.
package mocks

//go:generate sh generate.sh
