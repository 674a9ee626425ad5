#!/bin/sh
# Everything that CI runs: Biome, tsc, the quick tests, then the slow ones on real harnesses and a real browser.
# What it needs is installed into the ignored .tools/ folder.
set -eu

root=$(CDPATH='' cd -P -- "$(dirname "$0")/.." && pwd)
cd "$root"
. scripts/prepare.sh

# The tools below look for `bun` on the PATH, and its file may have another name.
mkdir -p .tools/bin
[ "$bun" = "$root/.tools/bin/bun" ] || ln -sf "$bun" .tools/bin/bun
PATH="$root/.tools/bin:$PATH"

install_packages
bun run check
build
for tool in scripts/test-tools/*.sh; do bash "$tool"; done
bun test
find apps packages scripts test -name node_modules -prune -o -name '*.e2e.ts' -print | sort | sed 's|^|./|' |
  xargs bun test
