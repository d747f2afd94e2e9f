package main

import (
	"fmt"
	"runtime/debug"
)

// version is set by the linker in a release.
var version string

// getVersion falls back to the module version in the build info.
func getVersion() string {
	if info, ok := debug.ReadBuildInfo(); version == "" && ok {
		return info.Main.Version
	}
	return version
}

type versionCommand struct{}

func (versionCommand) Run() error {
	fmt.Println("perkwallet", getVersion())
	return nil
}
