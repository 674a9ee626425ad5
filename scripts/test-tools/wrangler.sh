#!/usr/bin/env bash
# Installs the pinned wrangler, with its workerd, into .tools/wrangler. Later versions do not run on Node.js 20.
version=4.86.0
exec bash "$(dirname "$0")/lib/install-package.sh" wrangler wrangler "$version" "wrangler"
