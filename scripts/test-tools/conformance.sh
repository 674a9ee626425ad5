#!/usr/bin/env bash
# Installs the pinned MCP conformance suite into .tools/conformance. Only its 0.2 line knows protocol 2026-07-28.
version=0.2.0-alpha.12
exec bash "$(dirname "$0")/lib/install-package.sh" conformance @modelcontextprotocol/conformance "$version" "the conformance suite"
