#!/usr/bin/env bash
# Installs the pinned Codex into .tools/codex, for the tests that drive the real program.
set -euo pipefail
version=0.177.3
tools="$(cd "$(dirname "$0")/../.." && pwd)/.tools"
mkdir -p "$tools/codex"
cd -P "$tools/codex"
[ "$(cat installed 2>/dev/null)" = "$version" ] && exit 0

rm -f installed
echo "Installing Codex $version..." >&2
echo "{\"private\": true, \"dependencies\": {\"@openai/codex\": \"$version\"}}" > package.json
if ! bun install --ignore-scripts --silent; then
  echo "Codex $version could not be installed, so its tests will skip." >&2
  exit 0
fi
echo "$version" > installed
