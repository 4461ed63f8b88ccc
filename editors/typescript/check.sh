#!/bin/sh
# Lints and tests the TypeScript client, the host examples and the adapters' source. Needs node, python3, ruff and mypy.
set -eu
SKILLCAR_BIN=$(realpath "${SKILLCAR_BIN:?set it to the skillcar binary under test}")
export SKILLCAR_BIN
cd "$(dirname "$0")/../.."
PATH=$PWD/editors/node_modules/.bin:$PATH

(cd editors && npm ci --no-audit --no-fund --ignore-scripts && npm run --silent format:check)
eslint --config editors/eslint.config.js --max-warnings 0 editors/*.js editors/typescript editors/vscode examples hosts packaging
tsc -p editors/typescript
tsc -p hosts
node editors/bundle-adapters.js --check

ruff check --no-cache examples packaging
ruff format --no-cache --check examples packaging
mypy --strict --cache-dir /dev/null examples packaging

cd editors/typescript
npm test
