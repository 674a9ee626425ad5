#!/usr/bin/env bash
# Installs the pinned Claude Code into .tools/claude-code, for the tests that drive the real program.
version=2.1.358
exec bash "$(dirname "$0")/lib/install-package.sh" claude-code @anthropic-ai/claude-code "$version" "Claude Code"
