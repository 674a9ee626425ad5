#!/usr/bin/env bash
# Installs the pinned Hermes into .tools/hermes, for the tests that drive the real harness.
set -euo pipefail
version=0.19.0
tools="$(cd "$(dirname "$0")/../.." && pwd)/.tools"
mkdir -p "$tools/hermes"
cd -P "$tools/hermes"
# A virtualenv holds its own path, so one that was moved is installed again.
[ "$(cat installed 2>/dev/null)" = "$version $PWD" ] && exit 0

skip() {
  echo "Hermes $version $1, so its tests will skip." >&2
  exit 0
}

python=
for candidate in python3 python3.13 python3.12 python3.11; do
  if "$candidate" -c 'import sys; sys.exit(not (3, 11) <= sys.version_info[:2] <= (3, 13))' 2>/dev/null; then
    python=$candidate
    break
  fi
done
[ -n "$python" ] || skip "needs Python 3.11, 3.12 or 3.13"

rm -rf installed venv
echo "Installing Hermes $version..." >&2
"$python" -m venv venv || skip "needs Python's venv module (on Debian, the package python3-venv)"
venv/bin/python -m pip install --quiet --disable-pip-version-check "hermes-agent[mcp]==$version" ||
  skip "could not be installed"
echo "$version $PWD" > installed
