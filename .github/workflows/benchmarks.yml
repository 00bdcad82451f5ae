name: Benchmarks

on:
  push:
    branches: [main]
  pull_request:
    paths: ["csrc/**", "python/**", "benchmarks/**", CMakeLists.txt, asv.conf.json]

permissions:
  contents: read

concurrency:
  group: benchmarks-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

defaults:
  run:
    shell: bash # With pipefail.

jobs:
  against-base:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
          fetch-depth: 0
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: python -m pip install asv==0.6.6 virtualenv && asv machine --yes
      - run: git branch main origin/main # asv.conf.json names it.
      # HEAD merges the pull request into its base. Shared runners are noisy, hence the wide factor.
      - run: asv continuous --factor 1.3 --split --show-stderr HEAD^1 HEAD | tee asv.log
      - if: ${{ !cancelled() }}
        run: sed -n '/^| Change/,$p' asv.log >>"$GITHUB_STEP_SUMMARY"

  # The branch gh-pages keeps every result, and the site that asv draws from them.
  history:
    if: github.event_name == 'push'
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: python -m pip install asv==0.6.6 virtualenv && asv machine --yes --machine github
      - name: Fetch the earlier results
        run: |
          if git show-ref --quiet origin/gh-pages; then
            git worktree add .asv/pages gh-pages
          else
            git worktree add --orphan -b gh-pages .asv/pages
          fi
          mkdir -p .asv/pages/results
          cp -r .asv/pages/results .asv/results
      - run: asv run --machine github --show-stderr 'HEAD^!'
      - name: Publish
        run: |
          asv publish --html-dir .asv/pages/benchmarks
          cp -r .asv/results .asv/pages
          cd .asv/pages
          touch .nojekyll
          git add --all
          git -c user.name='github-actions[bot]' \
            -c user.email='41898282+github-actions[bot]@users.noreply.github.com' \
            commit --allow-empty -m "Add the benchmarks of $GITHUB_SHA"
          git push origin gh-pages
