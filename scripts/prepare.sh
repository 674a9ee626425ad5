# Sourced with $root set. Finds or installs Bun, as $bun, and defines the steps that get a clone ready.
# Nothing here writes to stdout, which belongs to the MCP client.

BUN_VERSION=1.5.0

fail() {
  echo "librarian: $*" >&2
  exit 1
}

is_recent() {
  [ -x "$1" ] || return 1
  found=$("$1" --version 2>/dev/null) || return 1
  [ "$(printf '%s\n%s\n' "$BUN_VERSION" "$found" | sort -t. -k1,1n -k2,2n -k3,3n | head -n 1)" = "$BUN_VERSION" ]
}

find_bun() {
  own="$root/.tools/bun/node_modules/.bin/bun"
  for bun in "${BUN_COMMAND:-}" "$(command -v bun || true)" "${HOME:-}/.bun/bin/bun" "$own"; do
    is_recent "$bun" && return
  done
  command -v npm >/dev/null || fail "Bun $BUN_VERSION or later is needed. Install it (https://bun.sh), or Node.js with npm."
  echo "librarian: installing Bun $BUN_VERSION into .tools/bun" >&2
  mkdir -p "$root/.tools/bun"
  echo '{"private": true, "allowScripts": {"bun": true}}' >"$root/.tools/bun/package.json"
  npm install --prefix "$root/.tools/bun" --loglevel error "bun@$BUN_VERSION" </dev/null >&2 || true
  is_recent "$own" || fail "Bun could not be installed with npm. Install it yourself: https://bun.sh"
}

install_packages() {
  stamp="$root/node_modules/.installed"
  [ -f "$stamp" ] && ! [ "$root/bun.lock" -nt "$stamp" ] && return
  echo "librarian: installing packages" >&2
  (cd "$root" && "$bun" install --frozen-lockfile --silent </dev/null >&2) || fail "\`bun install\` failed in $root."
  touch "$stamp"
}

is_built() {
  [ -f "$root/dist/.built" ] || return 1
  [ -z "$(find "$root/apps" "$root/packages" "$root/bun.lock" "$root/package.json" -name node_modules -prune -o \
    -type f -newer "$root/dist/.built" -print | head -n 1)" ]
}

build() {
  is_built && return
  install_packages
  echo "librarian: building" >&2
  (cd "$root" && "$bun" --no-env-file scripts/build.ts </dev/null >&2) || fail "The build failed in $root."
}

find_bun
