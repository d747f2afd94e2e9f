package vip

import (
	"uuid"

	"perkwallet/domain"
	"perkwallet/domain/backpack"
	"perkwallet/domain/ledger"
)

// Order is a purchase, with the price and program version at that time.
type Order struct {
	UserID      domain.UserID `json:"-"`
	OrderID     uuid.UUID     `json:"order_id"`
	Level       int           `json:"level"`
	PriceCoin   domain.Amount `json:"price_coin"`
	ExpiresAtMs domain.Millis `json:"expires_at_ms"`
	Origin
	CreatedAtMs  domain.Millis  `json:"created_at_ms"`
	RefundedAtMs *domain.Millis `json:"refunded_at_ms"`
	// The membership version that the order created, and its changes to the user's entitlements.
	MembershipVersion  int64                        `json:"-"`
	EntitlementChanges []backpack.EntitlementChange `json:"-"`
}

// RowKey returns the order's key.
func (o Order) RowKey() domain.RowKey[uuid.UUID] {
	return domain.RowKey[uuid.UUID]{User: o.UserID, Key: o.OrderID}
}

// NewOrder records that change was bought for price.
func NewOrder(change Change, price domain.Amount, entitlementChanges []backpack.EntitlementChange) Order {
	return Order{
		UserID: change.UserID, OrderID: *change.OrderID, Level: change.Level, PriceCoin: price, ExpiresAtMs: change.ExpiresAtMs,
		Origin: change.Origin, CreatedAtMs: change.CreatedAtMs, MembershipVersion: change.Version, EntitlementChanges: entitlementChanges,
	}
}

// Sale is what buying a level now would cost and give.
type Sale struct {
	Extension
	Price domain.Amount
}

// QuotePurchase prices a purchase. A nil expectedPrice accepts any.
func (c *Catalog) QuotePurchase(current Schedule, level int, expectedPrice *domain.Amount, now domain.Millis) (Sale, error) {
	extension, err := c.extendSchedule(current, c.Program.UpgradeExpiryPolicy, level, 0, now)
	if err != nil {
		return Sale{}, err
	}
	price := c.getLevel(level).PriceCoin
	if expectedPrice != nil && *expectedPrice != price {
		return Sale{}, ErrPriceChanged.WithMessagef("level %d now costs %d coins", level, price)
	}
	return Sale{Extension: extension, Price: price}, nil
}

// Package is a level on sale, with a quote for one user.
type Package struct {
	Offer
	Benefits    []ListedBenefit `json:"benefits"`
	Purchasable bool            `json:"purchasable"`
	Reason      string          `json:"reason" doc:"The code that a purchase would be refused with, or empty."`
	Quote       *Quote          `json:"quote" doc:"Null if more coins would not make the level purchasable."`
}

// Quote is a Sale as a client shows it.
type Quote struct {
	PriceCoin   domain.Amount `json:"price_coin"`
	ExpiresAtMs domain.Millis `json:"expires_at_ms"`
	ForfeitedMs domain.Millis `json:"forfeited_ms"`
}

// ListPackages returns the active levels in their sort order, each evaluated by the rules of a purchase.
func (c *Catalog) ListPackages(current Schedule, coins ledger.Account, now domain.Millis) []Package {
	packages := make([]Package, len(c.purchasableLevels))
	for i, t := range c.purchasableLevels {
		packages[i] = Package{Offer: t.Offer, Benefits: t.listed}
		sale, err := c.QuotePurchase(current, t.Level, nil, now)
		if err == nil {
			packages[i].Quote = &Quote{PriceCoin: sale.Price, ExpiresAtMs: sale.ExpiresAtMs, ForfeitedMs: sale.ForfeitedMs}
			err = coins.CheckFunds(sale.Price)
		}
		if packages[i].Purchasable = err == nil; err != nil {
			packages[i].Reason = domain.AsError(err).Code
		}
	}
	return packages
}
