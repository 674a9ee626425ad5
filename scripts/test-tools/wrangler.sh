#!/usr/bin/env bash
# Installs the pinned wrangler, with its workerd, into .tools/wrangler. Later versions do not run on Node.js 20.
set -euo pipefail
version=4.86.0
tools="$(cd "$(dirname "$0")/../.." && pwd)/.tools"
mkdir -p "$tools/wrangler"
cd -P "$tools/wrangler"
[ "$(cat installed 2>/dev/null)" = "$version" ] && exit 0

rm -f installed
echo "Installing wrangler $version..." >&2
echo "{\"private\": true, \"dependencies\": {\"wrangler\": \"$version\"}}" > package.json
if ! bun install --ignore-scripts --silent; then
  echo "wrangler $version could not be installed, so its tests will skip." >&2
  exit 0
fi
echo "$version" > installed
