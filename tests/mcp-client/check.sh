#!/bin/sh
# Drives `skillcar mcp` with the official TypeScript MCP client, after linting the test. Needs node.
set -eu
SKILLCAR_BIN=$(realpath "${SKILLCAR_BIN:?set it to the skillcar binary under test}")
export SKILLCAR_BIN
cd "$(dirname "$0")"
PATH=$PWD/node_modules/.bin:$PATH

npm ci --no-audit --no-fund --ignore-scripts
prettier --print-width 120 --check ./*.ts ./*.js
eslint --max-warnings 0 .
tsc
node --import tsx --test --test-timeout 120000 client.test.ts
