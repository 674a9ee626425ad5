#!/usr/bin/env bash
# Usage: install-npm-tool.sh <folder> <package> <version>
# Installs one pinned npm package into .tools/<folder>, unless it is there. If that fails, the tests that need it skip.
set -euo pipefail
folder="$(cd "$(dirname "$0")/.." && pwd)/.tools/$1"
package=$2
version=$3
mkdir -p "$folder"
cd -P "$folder"
[ "$(cat installed 2>/dev/null)" = "$version" ] && exit 0

rm -f installed
echo "Installing $package $version..." >&2
echo "{\"private\": true, \"dependencies\": {\"$package\": \"$version\"}}" > package.json
if ! bun install --ignore-scripts --silent; then
  echo "$package $version could not be installed, so its tests will skip." >&2
  exit 0
fi
echo "$version" > installed
