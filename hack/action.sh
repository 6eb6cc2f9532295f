#!/usr/bin/env bash
# The check step of action.yml. Findings do not fail it, so that they are uploaded first.
set -euo pipefail

args=()
while IFS= read -r pattern; do
	[ -z "$pattern" ] || args+=(--exclude "$pattern")
done <<<"${EXCLUDE:-}"
args+=(--)
while IFS= read -r path; do
	[ -z "$path" ] || args+=("$path")
done <<<"$PATHS"

status=0
capi-migrate check -o sarif "${args[@]}" >"$RUNNER_TEMP/capi-migrate.sarif" || status=$?
[ "$status" -le 1 ] || exit "$status"
capi-migrate check -o markdown "${args[@]}" >>"$GITHUB_STEP_SUMMARY" || [ $? -eq 1 ]
echo "status=$status" >>"$GITHUB_OUTPUT"
