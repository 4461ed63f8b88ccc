#!/bin/sh
# Installs the agents under test into a folder, each with its own node_modules. Needs micromamba.
#
# Usage: install.sh FOLDER
set -eu
folder=$1
[ -d "$folder/node" ] || micromamba create -q -y -p "$folder/node" -c conda-forge nodejs=26.10.0
PATH=$folder/node/bin:$PATH

# from_npm PACKAGE VERSION does nothing if that version is there.
from_npm() {
  prefix=$folder/$(basename "$1")
  grep -qs "\"version\": \"$2\"" "$prefix/node_modules/$1/package.json" && return
  npm install --prefix "$prefix" --save-exact --no-audit --no-fund --loglevel=error "$1@$2"
}

from_npm @anthropic-ai/claude-code 2.1.358
from_npm @openai/codex 0.177.4
from_npm @google/gemini-cli 0.72.0
from_npm @qwen-code/qwen-code 0.35.1
from_npm opencode-ai 1.19.5
from_npm @earendil-works/pi-coding-agent 1.12.0

# DeepSeek Harness does not install its peer dependencies, and npm cannot resolve them by itself.
dsh_version=0.1.0-rc.8
set -- cordis@4.0.1 cordis-plugin-group@1.0.1 cordis-plugin-hmr@1.0.16 cordis-plugin-include@1.0.6 \
  cordis-plugin-loader@1.0.2 cordis-plugin-timer@1.1.3 "dsh@$dsh_version"
for peer in anonymous-user-id atomic-write bash-local code-runtime compaction fs invariants output-retention sandbox \
  scope session-telemetry session-title-llm shell spill subagent-in-process-driver timeout workflow; do
  set -- "$@" "dsh-$peer@$dsh_version"
done
grep -qs "\"version\": \"$dsh_version\"" "$folder/dsh/node_modules/@deepseek-ai/dsh/package.json" ||
  printf '@deepseek-ai/%s\n' "$@" |
  xargs npm install --prefix "$folder/dsh" --legacy-peer-deps --save-exact --no-audit --no-fund --loglevel=error
