#!/usr/bin/env bash
# Installs the pinned Codex into .tools/codex, for the tests that drive the real program.
exec "$(dirname "$0")/../install-npm-tool.sh" codex @openai/codex 0.177.3
