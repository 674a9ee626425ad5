#!/usr/bin/env bash
# Installs the pinned Codex into .tools/codex, for the tests that drive the real program.
version=0.177.3
exec bash "$(dirname "$0")/lib/install-package.sh" codex @openai/codex "$version" "Codex"
