# Plays what a merge has changed, and publishes the site. Copy this file to .github/workflows/ in the contest's repository.
name: Run and publish

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

concurrency: contest

jobs:
  play:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install UNO Arena
        env:
          ARENA_GIT_URL: ${{ vars.ARENA_GIT_URL }}
        run: |
          url=${ARENA_GIT_URL:-$(cat .github/arena-git-url || true)}
          pip install "git+${url:?Put the git URL of UNO Arena in the variable ARENA_GIT_URL or in .github/arena-git-url}"
      - name: Allow the full sandbox
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      # Any pull request can read the cache, and the results hold the secret seed, so they are kept encrypted.
      - uses: actions/cache@v4
        with:
          path: results.tar.gpg
          key: results-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: results-
      - name: Unpack the earlier results
        shell: bash
        env:
          RESULTS_KEY: ${{ secrets.RESULTS_KEY }}
        run: |
          : "${RESULTS_KEY:?Set this repository secret to a long random text}"
          if [ -f results.tar.gpg ]; then
            gpg --batch --passphrase-fd 3 --decrypt results.tar.gpg 3<<< "$RESULTS_KEY" | tar -x
          fi
      - name: Play and write the site
        run: |
          arena run tournaments.yaml --max-time 5h
          arena publish
      - name: Pack the results
        shell: bash
        env:
          RESULTS_KEY: ${{ secrets.RESULTS_KEY }}
        run: tar -c results | gpg --batch --yes --passphrase-fd 3 --symmetric -o results.tar.gpg 3<<< "$RESULTS_KEY"
      - uses: actions/upload-pages-artifact@v4
        with:
          path: site

  deploy:
    needs: play
    runs-on: ubuntu-24.04
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - id: pages
        uses: actions/deploy-pages@v4
