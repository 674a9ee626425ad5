#!/bin/sh
# Starts the web service, setting itself up first on a fresh clone. `./start.sh --example` opens a sample memory.
exec "$(dirname "$0")/scripts/librarian" web "$@"
