export PATH := $(CURDIR)/.tools/bin:$(PATH)

.PHONY: build test lint bench generate

build:
	go build -o bin/capi-migrate ./cmd/capi-migrate

# With CI set, a test that lacks a server fails instead of being skipped.
test:
	hack/tools.sh kustomize helm servers
	CI=true go test -timeout 30m ./...

lint:
	hack/tools.sh golangci-lint
	go vet ./...
	$(SHELL) -c 'golangci-lint run'

bench: build
	go run ./hack/bench

generate:
	go generate ./...
