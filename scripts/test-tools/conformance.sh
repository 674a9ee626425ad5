#!/usr/bin/env bash
# Installs the pinned MCP conformance suite into .tools/conformance. Only its 0.2 line knows protocol 2026-07-28.
set -euo pipefail
version=0.2.0-alpha.12
tools="$(cd "$(dirname "$0")/../.." && pwd)/.tools"
mkdir -p "$tools/conformance"
cd -P "$tools/conformance"
[ "$(cat installed 2>/dev/null)" = "$version" ] && exit 0

rm -f installed
echo "Installing the conformance suite $version..." >&2
echo "{\"private\": true, \"dependencies\": {\"@modelcontextprotocol/conformance\": \"$version\"}}" > package.json
if ! bun install --ignore-scripts --silent; then
  echo "The conformance suite $version could not be installed, so its tests will skip." >&2
  exit 0
fi
echo "$version" > installed
