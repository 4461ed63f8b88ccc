#!/bin/sh
# Types into Helix under a tmux server of its own. Run by editors/test.sh.
set -eu
scratch=$(mktemp -d)
trap 'terminal kill-server 2>/dev/null; rm -r "$scratch"' EXIT

terminal() { tmux -f /dev/null -S "$scratch/socket" "$@"; }
shows() { terminal capture-pane -p | grep -qF -- "$1"; }
offers_only_deploy() { shows "/repo-a:deploy" && ! shows "/repo-a:rollback"; }

# Whether the completion request at a column has its reply. A later reply would undo a selection.
is_answered_at() {
  id=$(sed -n "/textDocument\/completion.*\"character\":$1,/s/.*\"id\"://p" "$scratch/log" | tail -n 1)
  [ -n "$id" ] && grep -q -- "<- .*\"id\":$id" "$scratch/log"
}

await() {
  deadline=$(($(date +%s) + 60))
  until "$@"; do
    if [ "$(date +%s)" -gt "$deadline" ]; then
      echo "Helix never met: $*" >&2
      terminal capture-pane -p >&2
      exit 1
    fi
    sleep 0.05
  done
}

# completes FILE TYPED: types one key at a time, accepts the one skill that is left, and saves.
completes() {
  rm -f "$scratch/log"
  terminal new-window hx -v --log "$scratch/log" "$1"
  await grep -qs textDocument/didOpen "$scratch/log"
  terminal send-keys i
  for column in $(seq ${#2}); do
    terminal send-keys -l -- "$(echo "$2" | cut -c "$column")"
    await is_answered_at "$column"
    await shows "/repo-a:deploy"
  done
  await offers_only_deploy
  terminal send-keys Tab
  await shows "About deploy"
  terminal send-keys Enter Escape
  await shows NOR
  terminal send-keys :write-quit Enter
  await test -s "$1"
  saved=$(cat "$1")
  rm "$1"
  if [ "$saved" != "/repo-a:deploy " ]; then
    echo "Helix turned $2 into '$saved'" >&2
    exit 1
  fi
  echo "ok: Helix completes $2 in $1"
}

terminal new-session -d -x 120 -y 30 cat
completes prompt.md /repo-a:de
completes prompt.md /dep
completes prompt.txt /repo-a:de
