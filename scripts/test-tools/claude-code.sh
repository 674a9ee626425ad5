#!/usr/bin/env bash
# Installs the pinned Claude Code into .tools/claude-code, for the tests that drive the real program.
set -euo pipefail
version=2.1.358
tools="$(cd "$(dirname "$0")/../.." && pwd)/.tools"
mkdir -p "$tools/claude-code"
cd -P "$tools/claude-code"
[ "$(cat installed 2>/dev/null)" = "$version" ] && exit 0

rm -f installed
echo "Installing Claude Code $version..." >&2
echo "{\"private\": true, \"dependencies\": {\"@anthropic-ai/claude-code\": \"$version\"}}" > package.json
if ! bun install --ignore-scripts --silent; then
  echo "Claude Code $version could not be installed, so its tests will skip." >&2
  exit 0
fi
echo "$version" > installed
