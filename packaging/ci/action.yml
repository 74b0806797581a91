name: tare
description: Compare a pull request's benchmarks with those of its merge base, and write the job summary.

inputs:
  args:
    description: Flags for tare diff, quoted as in a shell.
    default: ''
  base:
    description: The branch or commit to be merged into. By default the pull request's target, or HEAD^.
    default: ''
  merge:
    description: In place of comparing, join the shards' files that match this pattern.
    default: ''
  working-directory:
    description: Where to run. The reports go in tare-results below it.
    default: .

runs:
  using: composite
  steps:
    - name: Install tare
      shell: bash
      run: |
        prefix=$RUNNER_TEMP/tare
        if [[ ! -x $prefix/bin/tare ]]; then
          "$GITHUB_ACTION_PATH/../../dev" install "$prefix"
          echo "$prefix/bin" >>"$GITHUB_PATH"
          echo "PKG_CONFIG_PATH=$prefix/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}" >>"$GITHUB_ENV"
          echo "CMAKE_PREFIX_PATH=$prefix${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}" >>"$GITHUB_ENV"
        fi
    - name: Compare
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        TARE_ARGS: ${{ inputs.args }}
        TARE_BASE: ${{ inputs.base }}
        TARE_MERGE: ${{ inputs.merge }}
      run: |
        if [[ $TARE_MERGE ]]; then
          IFS=
          exec tare-ci merge $TARE_MERGE
        fi
        # xargs reads the quotes, and neither expands nor runs anything.
        words=()
        xargs printf '%s\n' <<<"$TARE_ARGS" >"$RUNNER_TEMP/tare-args"
        while read -r word; do [[ -z $word ]] || words+=("$word"); done <"$RUNNER_TEMP/tare-args"
        exec tare-ci ${words[@]+"${words[@]}"}
