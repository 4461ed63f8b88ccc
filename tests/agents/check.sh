#!/bin/sh
# Runs the tests in a network namespace that has only the loopback. With no arguments it lints them first.
# Needs ruff, mypy, pytest with xdist, unshare and ip.
#
# Usage: check.sh [PYTEST ARGUMENT]...
set -eu
SKILLCAR_BIN=$(realpath "${SKILLCAR_BIN:?set it to the skillcar binary under test}")
SKILLCAR_AGENTS=$(realpath "${SKILLCAR_AGENTS:?set it to the folder that install.sh filled}")
export SKILLCAR_BIN SKILLCAR_AGENTS
cd "$(dirname "$0")"

if [ $# = 0 ]; then
  ruff format --no-cache --check
  ruff check --no-cache
  mypy --cache-dir /dev/null
  set -- --numprocesses 2
fi

namespaces=-n
[ "$(id -u)" = 0 ] || namespaces=-rn
exec unshare "$namespaces" sh -c 'ip link set lo up && exec pytest "$@"' sh "$@"
