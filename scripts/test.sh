#!/bin/sh
# Everything that CI runs: the static checks, then the quick tests and the slow ones, on real harnesses and a real browser.
# What it needs is installed into the ignored .tools/ folder. Arguments go to `bun test`.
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

# The slowest files start first, so that both workers are busy to the end. --update-timings records the times again.
find apps packages scripts test -name node_modules -prune -o \( -name '*.test.ts*' -o -name '*.e2e.ts' \) -print |
  sed 's|^|./|' | xargs bun test --parallel=2 --timings=test/timings.json "$@"
