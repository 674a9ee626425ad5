#!/usr/bin/env bash
# Installs the pinned Claude Code into .tools/claude-code, for the tests that drive the real program.
exec "$(dirname "$0")/../install-npm-tool.sh" claude-code @anthropic-ai/claude-code 2.1.358
