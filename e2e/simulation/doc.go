// Package simulation runs seeded random commands against two instances of the use cases on one real
// database, and verifies every response against a model that shares no code with them.
//
// A run is a series of rounds. Between rounds the clocks advance, the configuration changes and jobs run.
// Within one, each user sends a few commands in order, and retries after a failed commit or a lost
// response. Users have their own generators and share no state, so the seed determines every
// command and every outcome. At concurrency 1, it also determines which commits fail.
package simulation
