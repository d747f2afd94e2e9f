// Command perkwallet is the service and its tools.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"
)

// commands is the command line. Each command is in the file of its name.
type commands struct {
	Serve     serveCommand     `cmd:"" help:"Migrate the database and serve. The root key is read from PERKWALLET_ROOT_KEY, or made at first start in a terminal."`
	Migrate   migrateCommand   `cmd:"" help:"Bring the database's schema up to date."`
	Reconcile reconcileCommand `cmd:"" help:"Check balances against their ledgers. It is safe under live traffic. Exits with 1 if it finds a problem."`
	Copy      copyCommand      `cmd:"" help:"Copy everything into an empty database of either kind, and reconcile the copy."`
	Bulk      bulkCommand      `cmd:"" help:"Import members or run a campaign, from a CSV or .xlsx file. The key is read from PERKWALLET_KEY."`
	Key       keyCommand       `cmd:"" help:"Make a key, straight in the database, and print it."`
	Token     tokenCommand     `cmd:"" help:"Print a user's JWT, for an app that has a shared secret."`
	Version   versionCommand   `cmd:"" help:"Print the version."`
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // A second signal ends the process without waiting for the drain.
	parsed := kong.Parse(&commands{},
		kong.Name("perkwallet"), kong.Description("Coins, VIP memberships and points for consumer apps."),
		kong.BindTo(ctx, (*context.Context)(nil)))
	parsed.FatalIfErrorf(parsed.Run())
}
