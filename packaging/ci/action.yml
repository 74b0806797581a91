name: tare
description: Compare a pull request's benchmarks with those of its merge base, and write the job summary.

inputs:
  args:
    description: Flags for tare diff beside those in .tare-gate, quoted as in a shell.
    default: ''
  base:
    description: The branch or commit to be merged into. By default the request's target, the commit before the push, or HEAD^.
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
    - name: Install ccache
      if: ${{ !inputs.merge }}
      shell: bash
      run: |
        command -v ccache || "$GITHUB_ACTION_PATH/../../dev" provide diff
        [[ ${CCACHE_DIR:-} ]] || echo "CCACHE_DIR=$RUNNER_TEMP/tare-ccache" >>"$GITHUB_ENV"
        [[ ${CCACHE_MAXSIZE:-} ]] || echo "CCACHE_MAXSIZE=1G" >>"$GITHUB_ENV"
    # A cache is saved only after a job that passed, and a key is never written twice.
    - name: Keep what was compiled
      if: ${{ !inputs.merge }}
      uses: actions/cache@v5
      with:
        path: ${{ env.CCACHE_DIR }}
        key: tare-${{ runner.os }}-${{ runner.arch }}-${{ github.job }}-${{ github.sha }}
        restore-keys: tare-${{ runner.os }}-${{ runner.arch }}-${{ github.job }}-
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
