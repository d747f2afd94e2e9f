package importer

import (
	"cmp"

	"perkwallet/application/fulfillment"
	"perkwallet/application/membership"
	"perkwallet/application/pipeline"
	"perkwallet/domain"
	"perkwallet/domain/bulk"
	"perkwallet/domain/ledger"
	"perkwallet/ports"
)

// applyRow is the command that applies one row of a bulk file.
type applyRow struct {
	*Service
	caller domain.RequestContext
	batch  Batch
	row    bulk.Row
}

func (c applyRow) isMemberImport() bool { return c.batch.Kind == bulk.Members }

func (c applyRow) Scope() pipeline.Scope {
	key := pipeline.NewKey(ports.NamespaceSystem, bulk.DeriveCommandID(string(c.batch.ID)), "bulk_"+string(c.batch.Kind), c.caller.User, c.row)
	scope := pipeline.Scope{RequestContext: c.caller, Key: key}
	if c.isMemberImport() {
		scope.AllowedUserStatuses = pipeline.NewUser
	}
	return scope
}

func (c applyRow) toBundle() fulfillment.Bundle {
	if c.isMemberImport() {
		return fulfillment.Bundle{Coins: c.row.Coins, CoinKind: ledger.KindImport, CoinReason: "import", Points: c.row.Points}
	}
	return fulfillment.Bundle{
		Coins: c.row.Coins, CoinKind: ledger.KindCredit, CoinReason: "campaign", Points: c.row.Points,
		Vip: membership.Award{Level: c.row.VipLevel, Duration: c.row.GetVipDuration(), Reason: string(c.batch.ID)},
	}
}

func (c applyRow) DeclareReads(p *pipeline.ReadPlan) {
	if c.isMemberImport() {
		c.users.DeclareProfile(p)
		c.memberships.DeclareImport(p, c.row.VipLevel)
	}
	c.fulfillment.DeclareBundle(p, c.toBundle())
}

func (c applyRow) Decide(tx *pipeline.Tx) (reply pipeline.Idempotent, err error) {
	if c.isMemberImport() {
		err = c.importMember(tx)
	}
	if err == nil {
		err = c.fulfillment.GrantBundle(tx, c.toBundle())
	}
	if c.batch.DryRun {
		err = cmp.Or(err, error(errDryRun))
	}
	return reply, err
}

func (c applyRow) importMember(tx *pipeline.Tx) error {
	if err := cmp.Or(c.memberships.CheckImportable(tx), c.users.ImportProfile(tx, c.row.Username)); err != nil || c.row.VipLevel == 0 {
		return err
	}
	return c.memberships.ImportMembership(tx, c.row.VipLevel, c.row.VipExpiresAt, string(c.batch.ID))
}
