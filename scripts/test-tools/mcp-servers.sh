#!/usr/bin/env bash
# Installs three of the MCP project's reference servers into .tools/mcp-servers, for the tests that probe them.
set -euo pipefail
version=2026.8.31
# Its read_file took other arguments, which gives the tests a real schema change.
earlier=2025.3.28
tools="$(cd "$(dirname "$0")/../.." && pwd)/.tools"
mkdir -p "$tools/mcp-servers"
cd -P "$tools/mcp-servers"
[ "$(cat installed 2>/dev/null)" = "$version $earlier" ] && exit 0

rm -f installed
add() (
  mkdir -p "$1" && cd "$1" && shift
  echo '{"private": true}' > package.json
  bun add --exact --ignore-scripts --silent "$@"
)
if ! add current @modelcontextprotocol/server-{filesystem,memory,everything}@"$version" ||
  ! add earlier @modelcontextprotocol/server-filesystem@"$earlier" zod@3.25.76; then
  echo "The reference MCP servers could not be installed, so their tests will skip." >&2
  exit 0
fi
echo "$version $earlier" > installed
