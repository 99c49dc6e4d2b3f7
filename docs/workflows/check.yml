# Tries every bot that a pull request adds or changes. Copy this file to .github/workflows/ in the contest's repository.
name: Check bots

on:
  pull_request:
    paths: ["submissions/**"]

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 2 # the merge commit and its parents
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install UNO Arena
        env:
          ARENA_GIT_URL: ${{ vars.ARENA_GIT_URL }}
        run: |
          url=${ARENA_GIT_URL:-$(cat .github/arena-git-url || true)} # a fork's pull request gets no variables
          pip install "git+${url:?Put the git URL of UNO Arena in the variable ARENA_GIT_URL or in .github/arena-git-url}"
      - name: Allow the full sandbox
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - name: Check the bots
        shell: bash
        run: |
          git checkout HEAD^ -- tournaments.yaml # the organiser's limits, whatever the pull request says
          failed=0
          while IFS= read -r -d '' bot; do
            if [ -e "$bot" ]; then
              arena check "$bot" --contest tournaments.yaml < /dev/null || failed=1
            fi
          done < <(
            git diff -z --name-only HEAD^ HEAD -- submissions ':!submissions/.*' ':!submissions/README*' |
              cut -z -d / -f 1,2 | sort -z -u
          )
          exit "$failed"
