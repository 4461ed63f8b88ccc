#!/bin/sh
# Lints and packages the extension, then tests the package in a real VS Code. Needs node, code-server, chromium, pgrep.
set -eu
SKILLCAR_BIN=$(realpath "${SKILLCAR_BIN:?set it to the skillcar binary under test}")
export SKILLCAR_BIN
cd "$(dirname "$0")/../.."
PATH=$PWD/editors/node_modules/.bin:$PATH

(cd editors && npm ci --no-audit --no-fund --ignore-scripts && npm run --silent format:check)
eslint --config editors/eslint.config.js --max-warnings 0 editors/vscode
tsc -p editors/vscode

cd editors/vscode
npm run package
npm test
