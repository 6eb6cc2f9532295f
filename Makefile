export PATH := $(CURDIR)/.tools/bin:$(PATH)

.PHONY: build test lint bench dist generate

build:
	go build -o bin/capi-migrate ./cmd/capi-migrate

# With CI set, a test that lacks a server fails instead of being skipped.
test:
	hack/tools.sh kustomize helm helm3 servers opentofu
	CI=true go test -timeout 30m ./...
	go -C hack/awstest test ./...

lint:
	hack/tools.sh golangci-lint
	go vet ./...
	$(SHELL) -c 'golangci-lint run'
	go -C hack/awstest vet ./...
	cd hack/awstest && golangci-lint run

bench: build
	go run ./hack/bench

# Without a tag at HEAD the archives are named as a snapshot. Nothing is published.
dist:
	hack/tools.sh goreleaser
	$(SHELL) -c 'goreleaser release --clean --skip=publish $(if $(shell git tag --points-at HEAD),,--snapshot)'

generate:
	go generate ./...
