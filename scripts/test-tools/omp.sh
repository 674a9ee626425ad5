#!/usr/bin/env bash
# Installs the pinned OMP into .tools/omp, for the tests that drive the real harness.
version=18.2.3
exec bash "$(dirname "$0")/lib/install-package.sh" omp @oh-my-pi/pi-coding-agent "$version" "OMP (about 1 GB)"
