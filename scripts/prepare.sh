# Sourced with $root set. Finds or installs Bun, as $bun and $bun_version, and defines the steps that get a clone ready.
# Nothing here writes to stdout, which belongs to the MCP client.

BUN_VERSION=1.5.0

fail() {
  echo "librarian: $*" >&2
  exit 1
}

is_recent() {
  [ -x "$1" ] || return 1
  bun_version=$("$1" --version 2>/dev/null) || return 1
  [ "$(printf '%s\n%s\n' "$BUN_VERSION" "$bun_version" | sort -t. -k1,1n -k2,2n -k3,3n | head -n 1)" = "$BUN_VERSION" ]
}

# The Bun that setup stored. A client that was started from the desktop may have none on its PATH.
stored_bun() {
  sed -n "s/^BUN_COMMAND=['\"]\{0,1\}\([^'\"]*\).*/\1/p" "${LIBRARIAN_HOME:-${HOME:-}/.librarian}/.env" 2>/dev/null || true
}

find_bun() {
  own="$root/.tools/bun/node_modules/.bin/bun"
  for bun in "${BUN_COMMAND:-$(stored_bun)}" "${LIBRARIAN_CALLING_BUN:-}" "$(command -v bun || true)" \
    "${HOME:-}/.bun/bin/bun" "$own"; do
    is_recent "$bun" && return
  done
  command -v npm >/dev/null || fail "Bun $BUN_VERSION or later is needed. Install it (https://bun.sh), or Node.js with npm."
  echo "librarian: installing Bun $BUN_VERSION into .tools/bun" >&2
  mkdir -p "$root/.tools/bun"
  echo '{"private": true, "allowScripts": {"bun": true}}' >"$root/.tools/bun/package.json"
  npm install --prefix "$root/.tools/bun" --loglevel error "bun@$BUN_VERSION" </dev/null >&2 || true
  is_recent "$own" || fail "Bun could not be installed with npm. Install it yourself: https://bun.sh"
}

# With an argument, even when the lockfile has not changed.
install_packages() {
  stamp="$root/node_modules/.installed"
  [ $# = 0 ] && [ -f "$stamp" ] && ! [ "$root/bun.lock" -nt "$stamp" ] && return
  echo "librarian: installing packages" >&2
  [ -w "$root" ] || fail "$root must be built once, and you cannot write there. Run \`librarian --version\` as its owner."
  (cd "$root" && "$bun" install --frozen-lockfile --no-progress --no-summary </dev/null >&2) ||
    fail "\`bun install\` failed in $root."
  touch "$stamp"
}

# A package that was installed from a tarball is built already, and has no sources.
has_sources() {
  [ -d "$root/apps" ]
}

# The stamp lists the built files, and is as old as they are. packages/install/src/build.ts tells doctor the same.
is_built() {
  [ -s "$root/dist/.built" ] || return 1
  while read -r file; do [ -f "$root/dist/$file" ] || return 1; done <"$root/dist/.built"
  has_sources || return 0
  # Another Bun would ignore the bytecode. A clone that cannot be written makes do with that.
  [ "$(cat "$root/dist/bun-version" 2>/dev/null)" = "$bun_version" ] || ! [ -w "$root/dist" ] || return 1
  [ -z "$(cd "$root" && find apps packages dist bun.lock package.json \( -name node_modules -o -name '.build-*' \) -prune -o \
    -type f -newer dist/.built ! -name '*.test.ts*' ! -name '*.e2e.ts*' ! -name '*.fixture.ts*' -print | head -n 1)" ]
}

build() {
  is_built && return
  has_sources || fail "Files are missing from $root/dist. Install the package again."
  install_packages
  echo "librarian: building" >&2
  (cd "$root" && "$bun" --no-env-file scripts/build.ts </dev/null >&2) || fail "The build failed in $root."
}

find_bun
