#!/bin/sh
# Runs the `librarian` command for the plugin. Claude Code keeps a copy of this folder alone, so Librarian is not in it.
PATH=$PATH:$HOME/.local/bin:$HOME/.bun/bin

if [ "$1" = hook ]; then
  # Where `librarian integrate --hooks` has added its own hooks, these stay silent.
  grep -qs "librarian\.js'\{0,1\} hook claude-code" "${CLAUDE_CONFIG_DIR:-$HOME/.claude}/settings.json" ||
    librarian "$@" 2>/dev/null
  exit 0
fi

if ! command -v librarian >/dev/null; then
  echo "Found no librarian command. In a clone of Librarian, run: scripts/librarian setup" >&2
  exit 1
fi
exec librarian "$@"
