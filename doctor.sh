#!/bin/sh
exec "$(dirname "$0")/scripts/librarian" doctor "$@"
