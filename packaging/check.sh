#!/usr/bin/env bash
# Packs a binary and the client. Then it installs the packages in an empty folder, with no registry and
# with neither Rust nor skillcar on PATH, and runs the demo and the example hosts. Needs node and uv.
#
# Usage: check.sh BINARY [FOLDER TO KEEP THE PACKAGES IN]
set -euo pipefail
repository=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir -p "${2:-$scratch/packages}"
packages=$(cd "${2:-$scratch/packages}" && pwd)

platform=$(node -p 'process.platform + "-" + process.arch')
uv run --quiet --no-project --python '>=3.11' --with wheel==0.45.1 "$repository/packaging/pack.py" "$platform" "$1" "$packages"
cd "$repository/editors"
npm ci --no-audit --no-fund --ignore-scripts --loglevel=error
npm pack --silent --workspace typescript --pack-destination "$packages"
npm pack --silent --ignore-scripts ./node_modules/vscode-jsonrpc --pack-destination "$scratch"

mkdir -p "$scratch/host/.git" "$scratch/host/.agents/skills/review" "$scratch/home"
npx esbuild --log-level=error --outfile="$scratch/host/host.mjs" ../examples/host.mts
cd "$scratch/host"
printf -- '---\nname: review\ndescription: Reviews a change\n---\nLook closely.\n' >.agents/skills/review/SKILL.md

# A version manager's shims need the real home folder, so the programs behind them go first.
python=$(uv python find --no-project '>=3.11')
PATH=$(cd "$(dirname "$(node -p process.execPath)")" && pwd):$PATH
IFS=: read -ra folders <<<"$PATH"
kept=
for folder in "${folders[@]}"; do
  [ -e "$folder/cargo" ] || [ -e "$folder/rustc" ] || [ -e "$folder/skillcar" ] || kept=${kept:+$kept:}$folder
done
PATH=$kept
export HOME=$scratch/home USERPROFILE=$scratch/home SKILLCAR_HOME=$scratch/state SKILLCAR_SYSTEM_DIR=$scratch/system
export UV_PYTHON=$python UV_OFFLINE=1 UV_CACHE_DIR=$scratch/uv npm_config_offline=true npm_config_cache=$scratch/npm

# expect TEXT COMMAND... gives the command one turn on its input, and looks for the text in its output.
expect() {
  local output
  output=$(echo 'please /review this' | "${@:2}")
  [[ $output == *"$1"* ]] || { echo "${*:2} did not print $1: $output" >&2 && return 1; }
  echo "ok: ${*:2}"
}

echo '{}' >package.json
npm install --no-audit --no-fund --loglevel=error "$packages"/*.tgz "$scratch"/vscode-jsonrpc-*.tgz
npx skillcar demo >/dev/null
expect 'Reviews a change' npx skillcar list
expect 'Look closely.' node host.mjs
status=0
npx skillcar --no-such-option 2>/dev/null || status=$?
[ "$status" = 2 ] || { echo "the launcher turned status 2 into $status" >&2 && exit 1; }

wheel=$(echo "$packages"/*.whl)
uvx --quiet --from "$wheel" skillcar demo >/dev/null
expect 'Look closely.' uv run --quiet --no-project --with "$wheel" "$repository/examples/host.py"
