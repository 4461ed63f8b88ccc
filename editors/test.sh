#!/bin/sh
# Lints the Neovim, Helix, Emacs and Zed set-ups, and tests the first three in the real editors.
#
# Usage: SKILLCAR_BIN=target/debug/skillcar editors/test.sh [neovim|helix|emacs|zed]...
# Needs nvim, stylua and selene; hx and tmux; emacs and Debian's elpa-markdown-mode; cargo.
set -eu
binary=$(realpath "${SKILLCAR_BIN:?set it to the skillcar binary under test}")
editors=$(realpath "$(dirname "$0")")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# skill FOLDER NAME
skill() {
  mkdir -p "$1/$2"
  printf -- '---\nname: %s\ndescription: About %s\n---\nBody.\n' "$2" "$2" >"$1/$2/SKILL.md"
}

# Moves this shell to a new home, and into a workspace with one root and one extension.
enter_world() {
  world=$(mktemp -d "$scratch/world.XXXXXX")
  unset XDG_CONFIG_HOME XDG_DATA_HOME XDG_STATE_HOME XDG_CACHE_HOME SKILLCAR_HOME VIMINIT NVIM_APPNAME TMUX
  export HOME="$world/home" SKILLCAR_SYSTEM_DIR="$world/system" PATH="$world/bin:$PATH"
  mkdir -p "$HOME" "$world/bin" "$world/app/.git"
  ln -s "$binary" "$world/bin/skillcar"
  cd "$world/app"
  skill .agents/skills review
  skill ../repo-a/.agents/skills deploy
  skill ../repo-a/.agents/skills rollback
  skill ../suite/skills pdf
  echo '{"name": "suite"}' >../suite/plugin.json
  skillcar root add ../repo-a >/dev/null
  skillcar extension add ../suite >/dev/null
}

# Each check installs the set-up as its README says, in a subshell.

check_neovim() (
  cd "$editors/neovim"
  stylua --check .
  selene --quiet .
  enter_world
  mkdir -p ~/.config/nvim/pack/skillcar/start
  ln -s "$editors/neovim" ~/.config/nvim/pack/skillcar/start/skillcar
  nvim --clean -l "$editors/neovim/test/run.lua"
)

check_helix() (
  enter_world
  mkdir -p ~/.config/helix
  cat "$editors/helix/languages.toml" >>~/.config/helix/languages.toml
  "$editors/helix/test.sh"
)

check_emacs() (
  enter_world
  cp "$editors"/emacs/*.el ~
  emacs -Q --batch --eval '(setq byte-compile-error-on-warn t)' -f batch-byte-compile ~/*.el
  # checkdoc reports by warnings, and never by its exit status.
  emacs -Q --batch --eval '(mapc (function checkdoc-file) (file-expand-wildcards "~/*.el"))' \
    --eval '(kill-emacs (if (get-buffer "*Warnings*") 1 0))'
  emacs -Q --batch --eval '(package-install-file "~/skillcar.el")'
  emacs -Q --batch -l package \
    --eval '(push "/usr/share/emacs/site-lisp/elpa-src" package-directory-list)' -f package-initialize \
    -l ~/skillcar-test.el -f ert-run-tests-batch-and-exit
)

check_zed() (
  cd "$editors/zed"
  cargo fmt --check
  cargo check --locked
  cargo clippy --locked -- -D warnings
  echo "ok: Zed type-checks"
)

[ $# -gt 0 ] || set -- neovim helix emacs zed
for editor; do
  "check_$editor"
done
