# `make run` and `make test` need only Go. docs/architecture.md says what the other targets need.

GOLANGCI_LINT := 2.16.0
LINTER := bin/golangci-lint-$(GOLANGCI_LINT)/golangci-lint
# RACE=1 adds the race detector. SQLite's translated C does arithmetic on pointers that checkptr refuses.
RACE_FLAGS := $(if $(RACE),-race -gcflags='modernc.org/...=-d=checkptr=0 -dwarf=false')
# Only the race detector needs a C compiler.
export CGO_ENABLED := 0
# gin's MessagePack support is not used, and is slow to compile.
export GOFLAGS := $(shell go env GOFLAGS) -tags=nomsgpack
# PACKAGES and TEST_FLAGS narrow a run: make test PACKAGES=./e2e TEST_FLAGS='-run Purchase'
PACKAGES ?= ./...
# The end-to-end tests spend much of their time waiting, so more run at once than there may be cores.
GO_TEST := -count=1 -timeout 30m -parallel 4

# `make dist` builds for these.
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64

.PHONY: test-clients dist build run test test-pgbouncer soak bench lint generate check-generated

build:
	go build -o bin/perkwallet ./cmd/perkwallet

run: build
	mkdir -p data
	PERKWALLET_DEMO=true PERKWALLET_DATABASE_URL=sqlite:data/demo.db bin/perkwallet serve

test:
	go run ./e2e/withservers $(if $(RACE),env CGO_ENABLED=1) go test $(GO_TEST) $(RACE_FLAGS) $(TEST_FLAGS) $(PACKAGES)

test-clients: build
	e2e/clients/run.sh bin/perkwallet

# The end-to-end tests on PostgreSQL, through PgBouncer in transaction mode.
test-pgbouncer:
	go run ./e2e/withservers -pgbouncer go test $(GO_TEST) -skip 'Outage|Generated|Browser|ConsolePage' $(TEST_FLAGS) ./e2e

# The long versions of the proofs in docs/guarantees.md. SEED=7 makes other runs of them.
soak:
	PERKWALLET_TEST_SOAK=true PERKWALLET_TEST_SEED=$(SEED) go run ./e2e/withservers \
		go test -count=1 -timeout 60m -v -run 'Simulation|Outage|Linearizable|Generated' ./e2e ./e2e/simulation

dist:
	deploy/dist.sh $(PLATFORMS)

bench: build
	go run ./bench $(BENCH_FLAGS)

# The linter reads no Go newer than the one that built it, so it is built here.
$(LINTER):
	GOBIN=$(abspath $(@D)) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(GOLANGCI_LINT)

# The linter's cache holds absolute paths. Shared with another checkout, it reports that one's files, which no exclusion matches.
lint: export GOLANGCI_LINT_CACHE := $(CURDIR)/bin/lint-cache
lint: $(LINTER)
	$< run

generate:
	go generate ./adapters/grpcapi
	go tool wire .
	go generate ./mocks

check-generated: generate
	go mod tidy
	git diff --exit-code
