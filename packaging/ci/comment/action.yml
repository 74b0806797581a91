name: tare comment
description: On a workflow_run event, keep one comment on the pull request up to date with the run's summary.

inputs:
  artifact:
    description: The run's artifact that has summary.md at its top.
    default: tare-results

runs:
  using: composite
  steps:
    # It is unpacked away from the checkout, whose script it could otherwise replace.
    # A run that left none still gets its comment, or an earlier verdict would stand.
    - uses: actions/download-artifact@v8
      continue-on-error: true
      with:
        name: ${{ inputs.artifact }}
        path: ${{ runner.temp }}/tare-artifact
        run-id: ${{ github.event.workflow_run.id }}
        github-token: ${{ github.token }}
    - name: Comment
      shell: bash
      env:
        GITHUB_TOKEN: ${{ github.token }}
      run: |
        "$GITHUB_ACTION_PATH/post" "$RUNNER_TEMP/tare-artifact/summary.md"
