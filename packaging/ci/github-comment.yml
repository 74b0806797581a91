# Copy to .github/workflows/ on the default branch, beside the workflow that is named Benchmarks.
# This one's token can write, so never check out or run a request's code here.
name: Benchmarks comment
on:
  workflow_run:
    workflows: [Benchmarks]
    types: [completed]
permissions:
  actions: read
  contents: read
  pull-requests: write

jobs:
  comment:
    if: github.event.workflow_run.event == 'pull_request' && github.event.workflow_run.conclusion != 'skipped'
    runs-on: ubuntu-latest
    # Two runs for one commit could otherwise both find no comment, and write one each.
    concurrency: tare-comment-${{ github.event.workflow_run.workflow_id }}-${{ github.event.workflow_run.head_repository.id }}-${{ github.event.workflow_run.head_sha }}
    steps:
      # With no `ref`, this is the default branch.
      - uses: actions/checkout@v7
        with:
          submodules: true
          persist-credentials: false
      - uses: ./third_party/tare/packaging/ci/comment
