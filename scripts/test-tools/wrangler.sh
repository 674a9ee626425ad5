#!/usr/bin/env bash
# Installs the pinned wrangler, with its workerd, into .tools/wrangler. Later versions do not run on Node.js 20.
exec "$(dirname "$0")/../install-npm-tool.sh" wrangler wrangler 4.86.0
