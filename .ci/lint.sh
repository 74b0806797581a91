# shellcheck shell=bash
# For ./dev: the checks of `./dev lint`.

# The project's files that match any of the patterns, committed or not.
sources() {
    local pattern names=(-name '')
    for pattern; do names+=(-o -name "$pattern"); done
    find . \( -path './build*' -o -path './.git' -o -path './subprojects' -o -name '.*_cache' \) \
        -prune -o -type f \( "${names[@]}" \) -print | sort
}

lint_format() {
    sources '*.c' '*.h' '*.cpp' | xargs clang-format --dry-run -Werror
}

lint_shell() {
    {
        sources '*.sh' '*.bash'
        sources '*' | xargs awk 'FNR == 1 { if (/^#!.*[\/ ](ba)?sh$/) print FILENAME; nextfile }'
    } | sort -u | xargs shellcheck --external-sources
}

lint_python() {
    local code=0
    flake8 || code=1
    sources '*.py' | grep -v '^./tests/' | xargs mypy --strict --cache-dir build-mypy || code=1
    return $code
}

lint_workflows() {
    provide_tool actionlint 1.7 || return 0
    # actionlint checks a workflow against its action only if that is a folder of the repository.
    local folder code=0
    folder=$(mktemp -d)
    mkdir -p "$folder/.git" "$folder/.github/workflows"
    cp -R packaging/ci "$folder/action"
    for file in packaging/ci/github-*.yml; do
        sed 's|uses: ./[^ ]*/packaging/ci|uses: ./action|' "$file" \
            >"$folder/.github/workflows/${file##*/}"
    done
    (cd "$folder" && actionlint) || code=1
    rm -rf "$folder"
    return $code
}

# configure_strictly COMPILER. Only gcc's warnings need the optimiser, which takes time, and
# `./dev test-all` uses that build too.
configure_strictly() {
    local cxx=g++ kind=(-Ddebug=true -Doptimization=2)
    [[ $1 == gcc ]] || cxx=clang++ kind=(-Ddebug=false -Doptimization=0)
    CC=$1 CXX=$cxx configure "build-$1" -Dtests=enabled -Dwerror=true "${kind[@]}"
}

# ninja has --quiet only from 1.11, and Ubuntu 22.04's is older.
build_quietly() {
    NINJA_STATUS='[ninja] ' ninja "$@" | sed '/^\[ninja\] /d'
}

lint_warnings() {
    local compiler
    for compiler in gcc clang; do
        configure_strictly $compiler >/dev/null &&
            build_quietly -k 0 -C build-$compiler || return
    done
}

# A file that this platform doesn't build borrows its neighbours' flags, unless it needs a Mac.
# With its default limit, the analyzer spends minutes on a few long functions.
lint_tidy() {
    local tidy=(clang-tidy --quiet --extra-arg={-Xclang,-analyzer-config,-Xclang,max-nodes=40000})
    configure_strictly clang >/dev/null && build_quietly -C build-clang && {
        sources '*.c' | xargs grep -L '^#include <\(mach\|sys/sysctl\|libproc\)' |
            xargs -n 4 -P "$(getconf _NPROCESSORS_ONLN)" "${tidy[@]}" -p build-clang &&
            "${tidy[@]}" tests/suites/*.cpp benchmarks/studies/google_loop.cpp -- \
                -std=c++11 -Iinclude -Iinclude/tare-gbench -DTARE_GBENCH_WARNINGS
    } 2>&1 | sed '/ generated\.$/d'
}

lint() {
    local check failed=
    [[ $# -gt 0 ]] || set -- format shell python workflows warnings tidy
    provide build examples test lint
    for check; do
        if ! declare -F "lint_$check" >/dev/null; then
            echo "dev: unknown check '$check': ./dev help lists them" >&2
            exit 2
        fi
        echo "lint: $check"
        "lint_$check" || failed+=" $check"
    done
    echo "lint: ${failed:+failed:}${failed:-clean}"
    [[ -z $failed ]]
}
