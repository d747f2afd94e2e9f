// Package e2e runs black-box tests of the built binary on both stores.
//
// instance_test.go starts and stops processes, client_test.go sends requests, and tenant_test.go sets
// up an app. After every test, each process must have exited cleanly with no 500 and no secret in
// its log, and the invariants of invariants_test.go must hold.
package e2e
