name: Scheduled

on:
  schedule:
    - cron: "17 3 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  fuzz:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - run: sudo apt-get update && sudo apt-get install -y clang-18 libclang-rt-18-dev ninja-build
      - uses: actions/cache@v5
        with:
          path: build/fuzz/corpus
          key: fuzz-corpus-${{ github.run_id }}
          restore-keys: fuzz-corpus-
      - run: CXX=clang++-18 tools/fuzz 3000
      - if: failure()
        uses: actions/upload-artifact@v6
        with:
          name: fuzz-findings
          path: |
            tests/native/findings
            build/fuzz/*.log

  # If only the newest jaxlib fails, Shardy has changed. If both do, the fault is ours.
  shardy:
    strategy:
      fail-fast: false
      matrix:
        jaxlib: [pinned, newest]
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: python -m pip install 'pip>=25.1' && python -m pip install --group test .
      - if: matrix.jaxlib == 'newest'
        run: python -m pip install --upgrade jax jaxlib
      - name: Compare on programs that no earlier run has seen
        run: >-
          python tests/compare_with_shardy.py --any-jaxlib
          --seed "$((GITHUB_RUN_NUMBER * 50000))" --count 50000
