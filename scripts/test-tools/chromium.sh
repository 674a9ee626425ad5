#!/usr/bin/env bash
# Sees that a Chromium is on the PATH, for the tests that drive the web UI. It is the system's own package, so it is
# installed only where this script may do that unasked: as root, with apt.
set -euo pipefail
for name in chromium chromium-browser google-chrome; do
  command -v "$name" >/dev/null && exit 0
done

if [ "$(id -u)" = 0 ] && command -v apt-get >/dev/null; then
  echo "Installing Chromium..." >&2
  export DEBIAN_FRONTEND=noninteractive
  apt-get update -qq && apt-get install -y -qq --no-install-recommends chromium fonts-dejavu-core >/dev/null && exit 0
fi
echo "Chromium is not on the PATH, so the browser tests will skip. Install it with your package manager." >&2
