#!/usr/bin/env bash
# Installs one version of a package into .tools/NAME, unless it is there already.
# Usage: install-package.sh NAME PACKAGE VERSION TITLE
set -euo pipefail
name=$1 package=$2 version=$3 title=$4
tools="$(cd "$(dirname "$0")/../../.." && pwd)/.tools"
mkdir -p "$tools/$name"
cd -P "$tools/$name"
[ "$(cat installed 2>/dev/null)" = "$version" ] && exit 0

rm -f installed
echo "Installing $title, version $version..." >&2
echo "{\"private\": true, \"dependencies\": {\"$package\": \"$version\"}}" > package.json
if ! bun install --ignore-scripts --silent; then
  echo "Version $version of $title could not be installed, so its tests will skip." >&2
  exit 0
fi
echo "$version" > installed
