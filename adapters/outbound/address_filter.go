package outbound

import (
	"net/netip"
	"slices"
)

var (
	// nat64Prefix holds IPv4 addresses as an IPv6-only network reaches them.
	nat64Prefix = netip.MustParsePrefix("64:ff9b::/96")
	// globalIPv6Prefix is all the IPv6 space that is allocated as global unicast.
	globalIPv6Prefix = netip.MustParsePrefix("2000::/3")
	// reservedPrefixes lists what is not public although netip calls it global and not private.
	reservedPrefixes = []netip.Prefix{
		netip.MustParsePrefix("0.0.0.0/8"),     // this network
		netip.MustParsePrefix("100.64.0.0/10"), // carrier-grade NAT, and some clouds' own services
		netip.MustParsePrefix("192.0.0.0/24"),  // protocol assignments
		netip.MustParsePrefix("198.18.0.0/15"), // benchmarking
		netip.MustParsePrefix("240.0.0.0/4"),   // future use
		netip.MustParsePrefix("2001::/32"),     // Teredo, which tunnels to any IPv4 address
		netip.MustParsePrefix("2002::/16"),     // 6to4, which does too
	}
)

// IsAddressAllowed reports whether address is public or in one of the allowed ranges. An IPv4 address is
// checked as such in its mapped and NAT64 forms too.
func IsAddressAllowed(allowed []netip.Prefix, address netip.Addr) bool {
	address = address.WithZone("").Unmap()
	if nat64Prefix.Contains(address) {
		address = netip.AddrFrom4([4]byte(address.AsSlice()[12:]))
	}
	containsAddress := func(prefix netip.Prefix) bool { return prefix.Contains(address) }
	isPublic := address.IsGlobalUnicast() && !address.IsPrivate() && (address.Is4() || containsAddress(globalIPv6Prefix)) && !slices.ContainsFunc(reservedPrefixes, containsAddress)
	return isPublic || slices.ContainsFunc(allowed, containsAddress)
}
