version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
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
    # The layers of docs/architecture.md. Tests may import what they like.
    depguard:
      rules:
        lib:
          files: ["**/internal/lib/**", "!$test"]
          deny:
            - {pkg: github.com/capi-migrate/capi-migrate/internal/api/, desc: it is in a later layer}
            - {pkg: github.com/capi-migrate/capi-migrate/internal/object/, desc: it is in a later layer}
            - {pkg: github.com/capi-migrate/capi-migrate/internal/run/, desc: it is in a later layer}
            - {pkg: github.com/capi-migrate/capi-migrate/internal/source/, desc: it is in a later layer}
            - {pkg: github.com/capi-migrate/capi-migrate/internal/check/, desc: it is in a later layer}
            - {pkg: github.com/capi-migrate/capi-migrate/internal/command/, desc: it is in a later layer}
        api:
          files: ["**/internal/api/**", "!$test"]
          deny:
            - {pkg: github.com/capi-migrate/capi-migrate/internal/object/, desc: it is in a later layer}
            - {pkg: github.com/capi-migrate/capi-migrate/internal/run/, desc: it is in a later layer}
            - {pkg: github.com/capi-migrate/capi-migrate/internal/source/, desc: it is in a later layer}
            - {pkg: github.com/capi-migrate/capi-migrate/internal/check/, desc: it is in a later layer}
            - {pkg: github.com/capi-migrate/capi-migrate/internal/command/, desc: it is in a later layer}
        object:
          files: ["**/internal/object/**", "!$test"]
          deny:
            - {pkg: github.com/capi-migrate/capi-migrate/internal/run/, desc: it is in a later layer}
            - {pkg: github.com/capi-migrate/capi-migrate/internal/source/, desc: it is in a later layer}
            - {pkg: github.com/capi-migrate/capi-migrate/internal/check/, desc: it is in a later layer}
            - {pkg: github.com/capi-migrate/capi-migrate/internal/command/, desc: it is in a later layer}
        run:
          files: ["**/internal/run/**", "!$test"]
          deny:
            - {pkg: github.com/capi-migrate/capi-migrate/internal/source/, desc: it is in a later layer}
            - {pkg: github.com/capi-migrate/capi-migrate/internal/check/, desc: it is in a later layer}
            - {pkg: github.com/capi-migrate/capi-migrate/internal/command/, desc: it is in a later layer}
        source:
          files: ["**/internal/source/**", "!$test"]
          deny:
            - {pkg: github.com/capi-migrate/capi-migrate/internal/check/, desc: it is in a later layer}
            - {pkg: github.com/capi-migrate/capi-migrate/internal/command/, desc: it is in a later layer}
        check:
          files: ["**/internal/check/**", "!$test"]
          deny:
            - {pkg: github.com/capi-migrate/capi-migrate/internal/command/, desc: it is in a later layer}
        migrations-are-passed-in:
          files: ["**/internal/**", "!**/genpages/**", "!**/testutil/**", "!$test"]
          deny:
            - {pkg: github.com/capi-migrate/capi-migrate/internal/api/providers, desc: take a rules.Set instead}
        testutil-is-for-tests:
          files: ["$all", "!**/testutil/**", "!$test"]
          deny:
            - {pkg: github.com/capi-migrate/capi-migrate/internal/testutil/, desc: it is for tests}
    gocyclo:
      min-complexity: 25
  exclusions:
    presets: [std-error-handling]
    rules:
      # The deprecated API versions are what this tool reads.
      - linters: [staticcheck]
        text: 'SA1019: "?sigs.k8s.io/cluster-api/api/'
      - linters: [staticcheck]
        path: internal/api/capi/docker.go
        text: SA1019
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/capi-migrate/capi-migrate]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
