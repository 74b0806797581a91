# Copy to .github/workflows/. It expects tare as a submodule in third_party/tare.
name: Benchmarks
on: pull_request
permissions:
  contents: read

jobs:
  diff:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
          submodules: recursive
      - uses: ./third_party/tare/packaging/ci
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: tare-results
          path: tare-results
