#!/bin/sh
# Runs GoReleaser. It takes minutes to compile, so conda-forge's build comes first.
set -eu

version=2.11.2

if ! command -v micromamba >/dev/null 2>&1; then
	exec go run "github.com/goreleaser/goreleaser/v2@v$version" "$@"
fi

prefix=$(CDPATH='' cd -- "$(dirname -- "$0")/.." && pwd)/.cache/goreleaser-$version
if [ ! -x "$prefix/bin/goreleaser" ]; then
	micromamba create --yes --quiet --prefix "$prefix" -c conda-forge "goreleaser=$version" >&2
fi
exec "$prefix/bin/goreleaser" "$@"
