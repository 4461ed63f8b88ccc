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
