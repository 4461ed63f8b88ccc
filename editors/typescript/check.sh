#!/bin/sh
# Lints and tests the TypeScript client and the host examples. Needs node, python3, ruff and mypy.
set -eu
SKILLCAR_BIN=$(realpath "${SKILLCAR_BIN:?set it to the skillcar binary under test}")
export SKILLCAR_BIN
cd "$(dirname "$0")/../.."
PATH=$PWD/editors/node_modules/.bin:$PATH

(cd editors && npm ci --no-audit --no-fund --ignore-scripts && npm run --silent format:check)
eslint --config editors/eslint.config.js --max-warnings 0 editors/*.js editors/typescript editors/vscode examples
tsc -p editors/typescript

ruff check --no-cache examples
ruff format --no-cache --check examples
mypy --strict --cache-dir /dev/null examples

cd editors/typescript
npm test
