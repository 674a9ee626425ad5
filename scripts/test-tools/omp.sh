#!/usr/bin/env bash
# Installs the pinned OMP into .tools/omp, for the tests that drive the real harness.
set -euo pipefail
version=18.2.3
tools="$(cd "$(dirname "$0")/../.." && pwd)/.tools"
mkdir -p "$tools/omp"
cd -P "$tools/omp"
[ "$(cat installed 2>/dev/null)" = "$version" ] && exit 0

rm -f installed
echo "Installing OMP $version (about 1 GB)..." >&2
echo "{\"private\": true, \"dependencies\": {\"@oh-my-pi/pi-coding-agent\": \"$version\"}}" > package.json
if ! bun install --ignore-scripts --silent; then
  echo "OMP $version could not be installed, so its tests will skip." >&2
  exit 0
fi
echo "$version" > installed
