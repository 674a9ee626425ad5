#!/usr/bin/env bash
# Installs the pinned MCP conformance suite into .tools/conformance. Only its 0.2 line knows protocol 2026-07-28.
exec "$(dirname "$0")/../install-npm-tool.sh" conformance @modelcontextprotocol/conformance 0.2.0-alpha.12
