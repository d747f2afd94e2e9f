package bootstrap

import (
	"perkwallet/adapters/console"
	"perkwallet/adapters/httpapi"
	"perkwallet/application"
)

// MountConsole serves the console beside the API. Neither adapter imports the other, so it is here
// that the API's validator is injected into the console.
func MountConsole(api *httpapi.API, services application.Services) *console.Console {
	pages := console.New(services, console.APIFunctions{DecodeRequest: httpapi.NewDecoder(), GetHTTPStatus: httpapi.GetStatusCode})
	api.Mount(console.Prefix, pages.Serve)
	return pages
}
