#!/usr/bin/env bash
# Runs preflight for action.yml. Inputs are never evaluated or echoed.
set -euo pipefail

work=$(mktemp -d "$RUNNER_TEMP/capz-doctor.XXXXXX")
report=$work/report.json

finish() {
  [ -s "$report" ] || report=
  printf 'exit-code=%s\nreport=%s\n' "$1" "$report" >>"$GITHUB_OUTPUT"
  exit "$1"
}

cannot_run() {
  echo "::error title=capz-doctor::$1"
  finish 1
}

binary=$INPUT_BINARY
if [ -z "$binary" ]; then
  binary=$work/capz-doctor
  [ "${RUNNER_OS:-}" != Windows ] || binary=$binary.exe
  # The job's own Go settings are for its code, not for this build.
  CGO_ENABLED=0 GOWORK=off GOOS='' GOARCH='' go build -C "$GITHUB_ACTION_PATH" -buildvcs=false -o "$binary" ./cmd/capz-doctor ||
    cannot_run "the build failed"
fi
binary=$(type -P -- "$binary") && [ -x "$binary" ] || cannot_run "the input binary names no executable file"

args=(preflight --output=github "--report=json=$report" "--fail-on=$INPUT_FAIL_ON" "--fail-scope=$INPUT_FAIL_SCOPE" "--require-azure=$INPUT_REQUIRE_AZURE")
[ "$INPUT_TO" = none ] || args+=("--to=$INPUT_TO")
args+=("--only-changed=$INPUT_ONLY_CHANGED")
case $INPUT_PRUNE in
false) ;;
true) args+=(--prune) ;;
*) args+=("--prune=$INPUT_PRUNE") ;;
esac

# add PREFIX TEXT appends one argument for each line of TEXT that is not blank.
add() {
  local line
  while read -r line; do
    line=${line%$'\r'}
    [ -z "$line" ] || args+=("$1$line")
  done <<<"$2"
}
add --with= "$INPUT_MANIFESTS"
add --filename= "$INPUT_FILES"
add --from= "$INPUT_FROM"
add --context= "$INPUT_CONTEXT"
add --waivers= "$INPUT_WAIVERS"
add --allow-incomplete= "$INPUT_ALLOW_INCOMPLETE"
add --wait= "$INPUT_WAIT"
add "" "$INPUT_ARGS"

code=0
"$binary" "${args[@]}" || code=$?
# An argument such as --help exits 0 with nothing checked.
if [ "$code" = 0 ] && [ ! -s "$report" ]; then
  cannot_run "preflight wrote no report"
fi
finish "$code"
