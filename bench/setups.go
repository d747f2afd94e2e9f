package main

import (
	"slices"
	"time"
)

// setup is a store, its initial data and a load profile.
type setup struct {
	name            string
	isSQLite        bool
	connectionCount int
	instanceCount   int
	// delay is added to each round trip between the service and PostgreSQL.
	delay time.Duration
	// memberCount is the number of users seeded with SQL, each a VIP9 with entriesPerMember coin entries.
	// If it is 0, the database starts empty and users are registered through the API.
	memberCount, entriesPerMember int
	// isLong excludes the setup from --short.
	isLong    bool
	listCases func() []benchCase
}

var setups = []setup{
	{name: "postgres", listCases: listAllCases},
	{name: "postgres, 1 connection", connectionCount: 1, listCases: listPrimaryCases},
	{name: "postgres, 1,000 connections", connectionCount: 1000, isLong: true, listCases: listPrimaryCases},
	{name: "postgres, 2 instances", instanceCount: 2, isLong: true, listCases: listPrimaryCases},
	{name: "postgres, 1 ms away", delay: time.Millisecond, listCases: listPrimaryCases},
	{name: "postgres, 100,000 members", memberCount: 100_000, entriesPerMember: 1, listCases: listRebateCases},
	{name: "postgres, large", memberCount: 1_000_000, entriesPerMember: 10, isLong: true, listCases: listLargeCases},
	{name: "postgres, import", isLong: true, listCases: listImportCases},
	{name: "postgres, five minutes", isLong: true, listCases: listSoakCases},
	{name: "sqlite", isSQLite: true, listCases: listAllCases},
	{name: "sqlite, 1 connection", isSQLite: true, connectionCount: 1, isLong: true, listCases: listPrimaryCases},
	{name: "sqlite, 1,000 connections", isSQLite: true, connectionCount: 1000, isLong: true, listCases: listPrimaryCases},
	{name: "sqlite, 100,000 members", isSQLite: true, memberCount: 100_000, entriesPerMember: 1, isLong: true, listCases: listRebateCases},
	{name: "sqlite, import", isSQLite: true, isLong: true, listCases: listImportCases},
	{name: "sqlite, large", isSQLite: true, memberCount: 1_000_000, entriesPerMember: 10, isLong: true, listCases: listLargeCases},
}

func (s setup) selectCases(o options) []benchCase {
	if (s.isLong && o.Short) || !o.Setup.MatchString(s.name) {
		return nil
	}
	return slices.DeleteFunc(s.listCases(), func(c benchCase) bool { return !o.Case.MatchString(c.name) || (o.Short && s.isSQLite && !c.isPrimary) })
}

// listAllCases returns the primary cases first, so that they start from an empty database.
func listAllCases() []benchCase {
	return slices.Concat(listPrimaryCases(), slices.DeleteFunc(slices.Clone(routeCases), func(c benchCase) bool { return c.isPrimary }))
}

func listPrimaryCases() []benchCase {
	return slices.DeleteFunc(slices.Clone(routeCases), func(c benchCase) bool { return !c.isPrimary })
}

func listImportCases() []benchCase { return []benchCase{importCase, largeFileCase, pruneCase} }

func listLargeCases() []benchCase {
	return slices.Concat(listRebateCases(), listPrimaryCases(), sizeCases)
}

// hasTargets reports whether the cases' targetRatio applies to the setup.
func (s setup) hasTargets() bool {
	return !s.isSQLite && s.connectionCount == 0 && s.instanceCount == 0 && s.delay == 0 && s.memberCount <= 100_000
}
