version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - errorlint
    - gocritic
    - gocyclo
    - intrange
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
  settings:
    gocyclo:
      min-complexity: 25
  exclusions:
    presets: [std-error-handling]
    rules:
      # The deprecated API versions are what this tool reads.
      - linters: [staticcheck]
        text: 'SA1019: "?sigs.k8s.io/cluster-api/api/'
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/capi-migrate/capi-migrate]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
