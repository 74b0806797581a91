# shellcheck shell=bash
# bash completion for tare. Commands and flags are read from --help, so they match the version.

_tare_words() {
    COMPREPLY=()
    local word
    while read -r word; do
        [[ $word && $word == "$current"* ]] && COMPREPLY+=("$word")
    done <<<"${1//[ ,]/$'\n'}"
    # With nothing to offer here, file names would only mislead.
    compopt +o default 2>/dev/null || true
}

_tare() {
    local program=${COMP_WORDS[0]/#\~/$HOME} at=$COMP_CWORD help usage
    local current=${COMP_WORDS[at]} previous=${COMP_WORDS[at - 1]}

    if [[ $at == 1 ]]; then
        help=$("$program" --help 2>/dev/null)
        _tare_words "--help --version $(sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p' <<<"$help")"
        return
    fi
    # bash makes three words of --flag=value.
    if [[ $current == = ]]; then
        current=
    elif [[ $previous == = ]]; then
        previous=${COMP_WORDS[at - 2]}
    fi
    help=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null)
    usage=$(awk -v flag="$previous" '$1 == flag && /^  --[a-z-]+ [^ ]/' <<<"$help")

    if [[ $usage && $previous == --format ]]; then
        usage=${usage#*NAME}
        _tare_words "${usage/ or / }"
    elif [[ $usage =~ ^\ \ [^\ ]+\ [^\ ]*(FILE|DIR|PATH) ]]; then
        COMPREPLY=()
    elif [[ $usage ]]; then
        _tare_words ''
    elif [[ $current == -* ]]; then
        _tare_words "--help $(awk '/^  --/ { print $1 }' <<<"$help")"
    elif [[ ${COMP_WORDS[1]} =~ ^(diff|bisect|run)$ ]]; then
        _tare_words "HEAD $(git for-each-ref --format='%(refname:short)' 2>/dev/null)"
    else
        COMPREPLY=()
    fi
}

complete -o default -F _tare tare
