#!/bin/bash
# Keeps a contest's results folder in its git repository. Copy this file to .github/, and run it from the top folder:
#
#   bash .github/results.sh fetch    writes the folder `results`
#   bash .github/results.sh save     replaces what was fetched with the folder `results`
#
# The results hold the secret seeds, so they are encrypted with $RESULTS_KEY. They are one commit, under a ref that a
# clone does not download.
set -euo pipefail

ref=refs/arena/results
: "${RESULTS_KEY:?Set it to the secret of that name in the repository: a long random text}"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

if [ -n "${RESULTS_TOKEN:-}" ]; then # in a workflow, whose checkout keeps no credentials
  login=$(printf 'x-access-token:%s' "$RESULTS_TOKEN" | base64 | tr -d '\n')
  export GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=http.extraheader GIT_CONFIG_VALUE_0="Authorization: Basic $login"
fi

fail() {
  echo "Error: $1" >&2
  exit 1
}

with_key() {
  gpg --batch --quiet --no-symkey-cache --passphrase-fd 3 "$@" 3<<< "$RESULTS_KEY"
}

fetch() {
  [ ! -e results ] || fail "There is a folder named results here already. Move it away first."
  found=$(git ls-remote origin "$ref")
  if [ -z "$found" ]; then
    echo "No results have been saved yet."
    git update-ref -d "$ref"
    return
  fi
  git fetch --quiet origin "$ref"
  commit=$(git rev-parse FETCH_HEAD)
  git ls-tree --full-tree "$commit" | while read -r _ _ part _; do git cat-file blob "$part"; done |
    with_key --decrypt | tar -x -f - -C "$work" ||
    fail "The results cannot be unpacked. Is RESULTS_KEY the one that saved them?"
  mv "$work/results" results
  git update-ref "$ref" "$commit"
}

save() {
  [ -f results/arena.db ] || fail "There are no results here to save."
  # Builds can be made again. GitHub refuses a file of over 100 MB.
  tar -c -f - --exclude results/builds results | with_key --symmetric | split -b 45m - "$work/part-"
  tree=$(for part in "$work"/part-*; do
    printf '100644 blob %s\t%s\n' "$(git hash-object -w --no-filters "$part")" "${part##*/}"
  done | git mktree)
  commit=$(git -c user.name="UNO Arena" -c user.email=arena@invalid commit-tree --no-gpg-sign -m Results "$tree")
  fetched=$(git rev-parse --quiet --verify "$ref" || true)
  for pause in 0 1 3; do
    sleep "$pause"
    if git push --quiet --force-with-lease="$ref:$fetched" origin "$commit:$ref"; then
      git update-ref "$ref" "$commit"
      return
    fi
  done
  fail "The results were not saved. If git says 'stale info', others were saved since these were fetched."
}

case "${1:-}" in
  fetch) fetch ;;
  save) save ;;
  *) fail "Say fetch or save." ;;
esac
