// Package migrations holds the schema, as numbered SQL files for each database.
//
// The two directories have the same files, tables, columns and constraints. Each file is one script that runs
// in a transaction, with unqualified names. Migrations only go up, and what a released one does to Perkwallet's
// tables never changes. A table that holds an app's data has app_code in its key.
package migrations

import "embed"

// Files has the directories postgres and sqlite.
//
//go:embed postgres/*.sql sqlite/*.sql
var Files embed.FS
