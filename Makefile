# The tools are Go modules of their own under tools/, built into bin/ on first use.
GOLANGCI ?= $(CURDIR)/bin/golangci-lint

.PHONY: release test-deploy build test test-race test-browser test-rules test-sql vet lint generate bench bench-console bench-growth bench-idle bench-isolation bench-lines bench-memory bench-plan bench-poll bench-scale bench-sleep bench-sql

build:
	go build -o bin/motlan ./cmd/motlan

test:
	go test -count=1 ./... ./test/...

# The packages whose goroutines share memory, without the slowest. The simulation covers the writer and the
# limiter. Needs gcc.
RACE = ./internal/store/backup ./internal/store/bus ./internal/store/group ./internal/store/ledger \
	./internal/store/mirror ./internal/destination/token ./internal/monitor/health \
	./services/classifier ./services/receiver

test-race:
	CGO_ENABLED=1 go test -race -count=1 $(RACE)
	CGO_ENABLED=1 go test -race -count=1 ./test/simulation -run 'TwoWriters|Direct' -seeds 50

# Needs Chromium. SCREENSHOTS=folder also keeps a picture of every page.
test-browser:
	go test -tags browser -count 1 ./test/browser

# Needs Debian's postgresql and mariadb-server, which it starts by itself.
test-sql:
	go test -tags sql -count=1 -parallel 6 ./internal/destination/sql ./test/sql
	go test -tags sql -count=1 ./test/poll -run Query

# promtool is in Debian's package prometheus.
test-rules:
	promtool check config --syntax-only deploy/prometheus/prometheus.yml
	promtool test rules deploy/prometheus/rules_test.yml

vet:
	go vet -tags browser,chaos,deploy,sql ./... ./test/...

lint: $(GOLANGCI)
	$(GOLANGCI) run ./... ./test/...

# BENCHFLAGS sets other sizes, or picks one scenario (test/bench/README.md).
BENCH = MOTLAN_BINARY=$(CURDIR)/bin/motlan go test ./test/bench -v -run '^$$' -benchtime 1x -timeout 0

# Needs PostgreSQL, for the baseline.
bench: build
	$(BENCH) -bench Throughput $(BENCHFLAGS)

bench-console:
	go test ./services/console -run '^$$' -bench Pages -benchtime 10x -timeout 0

bench-idle: build
	$(BENCH) -bench Idle $(BENCHFLAGS)

bench-growth: build
	$(BENCH) -bench Growth $(BENCHFLAGS)

bench-lines: build
	$(BENCH) -bench Lines $(BENCHFLAGS)

bench-plan: build
	$(BENCH) -bench Plan $(BENCHFLAGS)

bench-memory: build
	$(BENCH) -bench Memory $(BENCHFLAGS)

bench-poll: build
	$(BENCH) -bench Poll $(BENCHFLAGS)

bench-scale: build
	$(BENCH) -bench Scale $(BENCHFLAGS)

bench-sleep: build
	$(BENCH) -bench Sleep $(BENCHFLAGS)

# Needs what test-sql needs.
bench-sql: build
	$(BENCH) -bench SQL $(BENCHFLAGS)

bench-isolation: build
	$(BENCH) -bench Isolation $(BENCHFLAGS)

# docs/testing.md says what these prove. Logs and stores stay in bin/_artifacts.
SEED   ?= 1
EVENTS ?= 300000
FAULTS ?= 200
CHAOS = MOTLAN_BINARY=$(CURDIR)/bin/motlan go test -tags chaos ./test/chaos -v -count 1 -timeout 0 \
	-artifacts -outputdir $(CURDIR)/bin -seed $(SEED)

.PHONY: chaos chaos-short chaos-mutants damage power-loss

chaos: build
	$(CHAOS) -run TestChaos -events $(EVENTS) -faults $(FAULTS) -timed -upgrade -full-disk

chaos-short: build
	$(CHAOS) -run TestChaos

chaos-mutants: build
	$(CHAOS) -run TestTheChecker

damage:
	go test -count=1 -timeout 30m ./test/baddays -run TestRandomDamage -seeds 200

power-loss: build
	$(CHAOS) -run TestPowerLoss

# Needs Debian's protobuf-compiler and libprotobuf-dev. Its version is cut from the headers, so that any protoc gives the same files.
generate:
	cd proto && protoc --plugin="protoc-gen-go=$$(go tool -n protoc-gen-go)" --go_out=paths=source_relative:. motlan/v1/*.proto
	sed -i '/^\/\/ \tprotoc  /d' proto/motlan/v1/*.pb.go

# VERSION, TARGETS and DIST override the defaults in the script.
release:
	deploy/release.sh

# Needs Docker with Compose, dpkg and systemd's tools, and root.
test-deploy: $(CURDIR)/bin/nats
	PATH="$(CURDIR)/bin:$$PATH" go test -tags deploy -count=1 -timeout 30m ./test/deploy/...

$(CURDIR)/bin/nats: tools/nats/go.mod
	GOWORK=off GOBIN=$(CURDIR)/bin go -C tools/nats install tool

$(CURDIR)/bin/golangci-lint: tools/lint/go.mod
	GOWORK=off GOBIN=$(CURDIR)/bin go -C tools/lint install tool
