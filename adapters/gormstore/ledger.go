package gormstore

import (
	"perkwallet/domain"
	"perkwallet/domain/ledger"
	"perkwallet/domain/reconciliation"
	"perkwallet/ports"
	"perkwallet/ports/paging"
)

var (
	coinAccounts      = newTable(newCoinAccountModel, coinAccountModel.toDomain, profiles)
	coinAccountByUser = newLookup[domain.UserID](coinAccounts, "WHERE app_code = $1 AND user_id = $2")
	coinEntries       = newTable(newCoinEntryModel, coinEntryModel.toDomain, coinAccounts)
	coinEntryOrder    = newDescendingOrder(func(e ledger.CoinEntry) paging.Position { return paging.Position{Number: e.Version} }, "version")
)

// Coins implements ports.CoinStore.
type Coins struct{}

func (Coins) LoadAccounts(b ports.Batch, users []domain.UserID, found func(ledger.Account)) {
	coinAccountByUser.load(b, users, found)
}

func (Coins) SaveAccounts(b ports.Batch, accounts []ledger.Account) {
	coinAccounts.upsert(b, accounts...)
}

func (Coins) AddEntries(b ports.Batch, entries []ledger.CoinEntry) { coinEntries.insert(b, entries...) }

func (Coins) ListEntries(b ports.Batch, user domain.UserID, page paging.PageRequest, into *paging.Page[ledger.CoinEntry]) {
	coinEntries.loadPage(b, coinEntries.newQueryWhere(b, "user_id = ?", string(user)), coinEntryOrder, page, into)
}

// coinLedgerScope gives its checks the users' coin entries, as entries.
var coinLedgerScope = newLedgerScope("coin_entries", "transaction_id AS id, kind, ref_id, command_id")

// newLedgerScope reads a ledger table once for all of the scope's checks. extraColumns must include id.
func newLedgerScope(ledgerTable, extraColumns string) *checkScope {
	return &checkScope{withSQL: `WITH entries AS MATERIALIZED (
		SELECT user_id, version, direction, amount, balance_after, ` + extraColumns + `,
			coalesce(lag(balance_after) OVER (PARTITION BY user_id ORDER BY version), 0) + direction * amount AS expected_balance
		FROM ` + ledgerTable + " WHERE " + inUserRange + ")"}
}

// listLedgerChecks compares each entry of a ledger scope with the previous one, and each account with its entries.
func listLedgerChecks(scope *checkScope, accountTable string, balanceCheck, chainCheck reconciliation.Check) []check {
	return []check{
		{scope, "SELECT '" + string(chainCheck) + `', user_id, CAST(id AS text), 'balance_after is off by ' || (balance_after - expected_balance)
			FROM entries WHERE balance_after <> expected_balance`},
		scope.compareSums(balanceCheck, []string{"balance", "lifetime_earned", "lifetime_spent"},
			"SELECT user_id, '', balance, lifetime_earned, lifetime_spent FROM "+accountTable+" WHERE "+inUserRange,
			`SELECT user_id, '', sum(direction * amount), sum(CASE direction WHEN 1 THEN amount ELSE 0 END), sum(CASE direction WHEN -1 THEN amount ELSE 0 END)
				FROM entries GROUP BY user_id`),
	}
}

func (Coins) listChecks(*tx) []check {
	return append(listLedgerChecks(coinLedgerScope, "coin_accounts", reconciliation.CoinBalance, reconciliation.CoinChain),
		coinLedgerScope.compareSums(reconciliation.AccountVersion, []string{"the version of the coin account", "its frozen_balance"},
			"SELECT user_id, '', version, frozen_balance FROM coin_accounts WHERE "+inUserRange,
			"SELECT user_id, '', max(version), 0 FROM entries GROUP BY user_id"),
		// A credit comes from a backend or from a bulk file.
		coinLedgerScope.reportRows(reconciliation.IdempotencyRecords, missingRecordDetail, `SELECT user_id, id FROM entries e WHERE CASE
			WHEN kind IN ('vip_purchase', 'vip_refund') THEN `+vipIdempotencyRecords.buildMissingCondition("'vip'", "''", "e.command_id")+`
			WHEN kind = 'rebate' THEN `+idempotencyRecords.buildMissingCondition("'user'", "e.user_id", "e.command_id")+`
			ELSE `+idempotencyRecords.buildMissingCondition("'coins'", "''", "e.command_id")+`
				AND `+idempotencyRecords.buildMissingCondition("'system'", "e.user_id", "e.command_id")+" END"))
}
