# Plays what a merge has changed, and publishes the site. Copy this file to .github/workflows/ in the contest's
# repository, and results.sh to .github/.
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
    permissions:
      contents: write # to save the results
    outputs:
      upload: ${{ steps.upload.outcome }}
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
      - name: Fetch the earlier results
        id: fetch
        env:
          RESULTS_KEY: ${{ secrets.RESULTS_KEY }}
          RESULTS_TOKEN: ${{ github.token }}
        run: bash .github/results.sh fetch
      - name: Play
        timeout-minutes: 320 # leaves time to save before GitHub ends the job
        # A checkout gives every file a new time, so new bots are dated by the merge. `exec` lets a cancellation reach the run.
        run: exec arena run tournaments.yaml --max-time 5h --received "$(git log -1 --format=%cI)"
      - name: Save the results
        id: save
        if: always() && steps.fetch.outcome == 'success'
        env:
          RESULTS_KEY: ${{ secrets.RESULTS_KEY }}
          RESULTS_TOKEN: ${{ github.token }}
        run: bash .github/results.sh save
      # Only what was saved is published, even if one of the tournaments could not be played.
      - name: Write the site
        id: site
        if: "!cancelled() && steps.save.outcome == 'success'"
        run: arena publish
      - name: Remember which replays are published
        if: "!cancelled() && steps.site.outcome == 'success'"
        env:
          RESULTS_KEY: ${{ secrets.RESULTS_KEY }}
          RESULTS_TOKEN: ${{ github.token }}
        run: bash .github/results.sh save
      - id: upload
        if: "!cancelled() && steps.site.outcome == 'success'"
        uses: actions/upload-pages-artifact@v5
        with:
          path: site

  deploy:
    needs: play
    if: "!cancelled() && needs.play.outputs.upload == 'success'"
    runs-on: ubuntu-24.04
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - id: pages
        uses: actions/deploy-pages@v5
