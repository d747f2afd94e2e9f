package ledger

import (
	"uuid"

	"perkwallet/domain"
)

// CoinKind says why coins moved. It also names the system account on the other side of the movement,
// which keeps no running balance, so no row is shared between users.
type CoinKind string

// The kinds of coin movement.
const (
	KindCredit      CoinKind = "credit"
	KindDebit       CoinKind = "debit"
	KindAdjustment  CoinKind = "adjustment"
	KindVipPurchase CoinKind = "vip_purchase"
	KindVipRefund   CoinKind = "vip_refund"
	KindRebate      CoinKind = "rebate"
	KindImport      CoinKind = "import"
)

// CoinEntry is one movement of coins. It never changes.
type CoinEntry struct {
	CoinStatementLine
	CoinOrigin
}

// CoinStatementLine is the part of an entry that its owner sees.
type CoinStatementLine struct {
	TransactionID uuid.UUID  `json:"transaction_id"`
	Kind          CoinKind   `json:"kind" enum:"credit,debit,adjustment,vip_purchase,vip_refund,rebate,import"`
	RefID         *uuid.UUID `json:"ref_id" doc:"The order or rebate that moved the coins."`
	Line
	Reason      string        `json:"reason"`
	CreatedAtMs domain.Millis `json:"created_at_ms"`
}

// CoinOrigin is the part of an entry that only backends and operators see.
type CoinOrigin struct {
	CommandID   domain.CommandID `json:"command_id"`
	ExternalRef string           `json:"external_ref"`
	TicketID    string           `json:"ticket_id"`
	OperatorID  string           `json:"operator_id"`
}
