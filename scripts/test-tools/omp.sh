#!/usr/bin/env bash
# Installs the pinned OMP (about 1 GB) into .tools/omp, for the tests that drive the real harness.
exec "$(dirname "$0")/../install-npm-tool.sh" omp @oh-my-pi/pi-coding-agent 18.2.3
