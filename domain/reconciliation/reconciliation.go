// Package reconciliation is the outcome of a reconciliation: a check of everything that is stored twice, such
// as a balance and its ledger, against its other copy.
package reconciliation

import "perkwallet/domain"

// MaxProblems bounds the problems that a report lists. It counts them all.
const MaxProblems = 1000

// Check names one comparison.
type Check string

// The checks.
const (
	UserAccounts       Check = "user_accounts"       // every user has a coin and a point account
	CoinBalance        Check = "coin_balance"        // an account's totals are its ledger's
	CoinChain          Check = "coin_chain"          // each entry's balance follows from the one before
	PointBalance       Check = "point_balance"       //
	PointChain         Check = "point_chain"         //
	FrozenPoints       Check = "frozen_points"       // frozen points are the open holds'
	SessionTotals      Check = "session_totals"      // a session's totals are its messages'
	MessagePoints      Check = "message_points"      // what a message cost and was refunded is in the ledger
	OrderCoins         Check = "order_coins"         // each order, and its refund, moved its price once
	RebateCoins        Check = "rebate_coins"        // each claimed rebate, and no other, was paid once
	Membership         Check = "membership"          // a membership is the last row of an unbroken history
	AccountVersion     Check = "account_version"     // an account's version counts its changes
	OrderTerms         Check = "order_terms"         // an order's level and expiry are those of its row in the history
	RebateAmount       Check = "rebate_amount"       // a rebate is what its day's run gives the level held at that midnight
	TrialCards         Check = "trial_cards"         // a card is as it was granted, or was ended
	CostLedger         Check = "cost_ledger"         // each message of a model has its row in the cost ledger
	IdempotencyRecords Check = "idempotency_records" // each command that moved money or VIP time would replay
	EventFeed          Check = "event_feed"          // the feed has each seq up to its counter, but for those pruned
)

// Problem is one inconsistency.
type Problem struct {
	Check  Check         `json:"check" enum:"user_accounts,coin_balance,coin_chain,point_balance,point_chain,frozen_points,session_totals,message_points,order_coins,rebate_coins,membership,account_version,order_terms,rebate_amount,trial_cards,cost_ledger,idempotency_records,event_feed"`
	UserID domain.UserID `json:"user_id" pattern:"^[!-.0-~]{0,255}$" doc:"Empty if the problem is with the whole app."`
	RowKey string        `json:"ref" doc:"The entry, session, message, order, card or rebate, if the problem is with one."`
	Detail string        `json:"detail" example:"balance is off by 5"`
}

// Report is the outcome for one app.
type Report struct {
	OK              bool      `json:"ok"`
	AccountsChecked int       `json:"accounts_checked" doc:"Coin and point accounts."`
	ProblemCount    int       `json:"problem_count"`
	Problems        []Problem `json:"problems" doc:"The first 1,000."`
}

// Add counts a problem, and lists it if fewer than MaxProblems are listed.
func (r *Report) Add(problem Problem) {
	if r.ProblemCount++; len(r.Problems) < MaxProblems {
		r.Problems = append(r.Problems, problem)
	}
}

// UserRange is the users whose ids are above After and at most Last.
type UserRange struct {
	After, Last domain.UserID
}

// MaxUserID sorts after every id, so a range that ends with it includes orphaned rows.
const MaxUserID domain.UserID = "\U0010FFFF"
