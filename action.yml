name: capi-migrate check
description: Find what still depends on Cluster API v1beta1, and show it in code scanning.

inputs:
  paths:
    description: Files and folders to check, one to a line.
    default: .
  exclude:
    description: Patterns to skip, written as in .gitignore, one to a line.
    default: ""
  upload:
    description: Upload the findings as SARIF. The job needs to write security-events, and in a private repository to read actions.
    default: "true"

runs:
  using: composite
  steps:
  - uses: actions/setup-go@v6
    with:
      go-version-file: ${{ github.action_path }}/go.mod
      cache: false
  - name: Build
    shell: bash
    run: go build -C "$GITHUB_ACTION_PATH" -o "$RUNNER_TEMP/bin/" ./cmd/capi-migrate
  - name: Check
    id: check
    shell: bash
    env:
      PATHS: ${{ inputs.paths }}
      EXCLUDE: ${{ inputs.exclude }}
    run: PATH="$RUNNER_TEMP/bin:$PATH" "$GITHUB_ACTION_PATH/hack/action.sh"
  - name: Upload
    if: inputs.upload == 'true'
    uses: github/codeql-action/upload-sarif@v4
    with:
      sarif_file: ${{ runner.temp }}/capi-migrate.sarif
      category: capi-migrate
  - name: Fail on errors
    if: steps.check.outputs.status != '0'
    shell: bash
    run: exit 1
