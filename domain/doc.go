// Package domain holds the values that every subject shares: ids, amounts, times, errors and
// JSON objects. Each subject's rules live in a package below it.
//
// No package under domain does I/O or reads a clock. Every input of a rule, including the current time, is an
// argument, so its result is the same in a test, a retry and a replay.
package domain
