# shellcheck shell=bash
# For ./dev: installs what .ci/packages lists and the machine lacks, and sets up build folders.

installed_any=

have() {
    case $1 in
    pc:*) pkg-config --exists "${1#pc:}" ;;
    py:*) .ci/python -c "import importlib.util as u; exit(not u.find_spec('${1#py:}'))" ;;
    # Finding the file isn't enough: Fedora's gcc has scripts that name libraries it doesn't bring.
    lib:*) cc -x c - "-l:${1#lib:}" -o /dev/null <<<'int main(void) { return 0; }' ;;
    /*) [[ -e $1 ]] ;;
    *) command -v "$1" ;;
    esac >/dev/null 2>&1
}

announce() {
    echo "+ $*" >&2
    "$@" >&2
}

as_root() {
    if [[ $EUID == 0 ]]; then announce "$@"; else announce sudo "$@"; fi
}

# install_with MANAGER PACKAGES...
install_with() {
    local manager=$1
    shift
    [[ $# -gt 0 ]] || return 0
    case $manager in
    apt-get)
        as_root env DEBIAN_FRONTEND=noninteractive \
            apt-get install -y -qq -o Dpkg::Use-Pty=0 --no-install-recommends "$@"
        ;;
    dnf) as_root dnf install -y "$@" ;;
    brew) announce brew install "$@" ;;
    esac && installed_any=yes
}

can_install() {
    [[ $1 && -z ${TARE_NO_INSTALL:-} ]] || return 1
    [[ $1 == brew || $EUID == 0 ]] || { have sudo && { sudo -n true 2>/dev/null || sudo -v; }; }
}

# provide GROUPS...
provide() {
    local manager='' required='' optional='' group need probe apt dnf brew name
    for name in brew dnf apt-get; do
        if have $name; then manager=$name; fi
    done
    while read -r group need probe apt dnf brew; do
        case $manager in dnf) name=$dnf ;; brew) name=$brew ;; *) name=$apt ;; esac
        if [[ " $* " != *" $group "* || $name == - ]] || have "$probe"; then
            continue
        elif [[ $need == required ]]; then
            required+=" ${name//,/ }"
        else
            optional+=" ${name//,/ }"
        fi
    done < <(grep -v '^#' .ci/packages)
    [[ $required$optional ]] || return 0

    if ! can_install "$manager"; then
        [[ -z $optional ]] || echo "dev: going on without the optional packages:$optional" >&2
        [[ $required ]] || return 0
        echo "dev: install these packages, then run this again:$required" >&2
        exit 2
    fi
    # One broken source must not stop packages that come from the others.
    [[ $manager != apt-get ]] || as_root apt-get update -qq || true
    # shellcheck disable=SC2086 # the lists are split into names
    if ! install_with "$manager" $required $optional; then
        install_with "$manager" $required
        for name in $optional; do
            install_with "$manager" "$name" || echo "dev: going on without $name" >&2
        done
    fi
}

# provide_tool NAME VERSION puts on PATH a program that Debian lacks, or says why it cannot.
provide_tool() {
    local folder=$PWD/build-tools/$1
    have "$1" && return
    if [[ ! -x $folder/bin/$1 ]]; then
        if ! have micromamba || [[ ${TARE_NO_INSTALL:-} ]]; then
            echo "dev: skipped, as $1 is not installed: put it on PATH, or let micromamba get it" >&2
            return 1
        fi
        # A failed download is an error, or a check could go unrun for good without anyone knowing.
        announce micromamba create -y -q -p "$folder" -c conda-forge "$1=$2" || exit 2
    fi
    export PATH=$PATH:$folder/bin
}

# configure FOLDER [OPTIONS]. A folder from before a package was installed would still lack it.
configure() {
    if [[ ! -f $1/build.ninja ]]; then
        meson setup "$@"
    elif [[ .ci/packages -nt $1/build.ninja || $installed_any ]]; then
        meson setup --reconfigure "$@"
    fi
}
