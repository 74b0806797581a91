# The same gate, spread over four machines and joined into one report.
name: Benchmarks
on: pull_request
permissions:
  contents: read

jobs:
  shard:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
          submodules: recursive
      # The verdict is left to the last job, which also notices a shard that is missing.
      - uses: ./third_party/tare/packaging/ci
        continue-on-error: true
        with:
          args: --shard ${{ matrix.shard }}/${{ strategy.job-total }}
      # The files all go to one folder, as a lone artifact would get no folder of its own.
      - run: mv tare-results/comparison.json shard-${{ matrix.shard }}.json
      - uses: actions/upload-artifact@v7
        with:
          name: shard-${{ matrix.shard }}
          path: shard-${{ matrix.shard }}.json

  verdict:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          submodules: recursive
      - uses: actions/download-artifact@v8
        with:
          pattern: shard-*
          path: shards
          merge-multiple: true
      - uses: ./third_party/tare/packaging/ci
        with:
          merge: shards/*.json
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: tare-results
          path: tare-results
