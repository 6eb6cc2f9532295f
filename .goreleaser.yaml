version: 2
project_name: capi-migrate

builds:
- main: ./cmd/capi-migrate
  env: [CGO_ENABLED=0]
  flags: [-trimpath]
  ldflags: ["-s -w -X main.version={{ .Version }}"]
  mod_timestamp: "{{ .CommitTimestamp }}"
  goos: [linux, darwin, windows]
  goarch: [amd64, arm64]

archives:
- formats: [tar.gz]
  format_overrides:
  - goos: windows
    formats: [zip]
  files: [README.md, docs, examples, deploy]

checksum:
  name_template: checksums.txt

changelog:
  disable: true

release:
  disable: true
