# Bash completion for proctrace and proctrace-run. Only the completion of a traced command's
# arguments needs the bash-completion package.
# shellcheck shell=bash

# Sets commands, and the operand and options of the command $1. An option is "LONG SHORT KIND...".
_proctrace_describe() {
    # scripts/make-manual writes what follows.
    commands=(run env top recover sample report open why whatif cpu diff history merge export symbolize pprof import spans doctor)
    case $1 in
    run)
        operand='command'
        options=(
            '--output -o file'
            '--interval - text'
            '--metadata - text'
            '--quiet -q none'
            '--no-files - none'
            '--compiler-traces - none'
            '--cpu-profile - none'
            '--heap-profile - none'
            '--profile-only - text'
            '--profile-duration - text'
            '--journal-limit - text'
        ) ;;
    env)
        operand='none'
        options=(
            '--dir - folder'
            '--keep - text'
        ) ;;
    top)
        operand='none'
        options=(
            '--once - none'
            '--format -f choice text json markdown html'
            '--output -o file'
        ) ;;
    recover)
        operand='folder'
        options=(
            '--beside - file'
        ) ;;
    sample)
        operand='none'
        options=(
            '--output -o file'
            '--interval - text'
            '--pid - text'
            '--metadata - text'
            '--proc-dir - folder'
        ) ;;
    report)
        operand='file'
        options=(
            '--format -f choice text json markdown html'
            '--output -o file'
            '--rows -n text'
            '--fail-on - text'
            '--since - file'
            '--binary-path - folders'
        ) ;;
    open)
        operand='file'
        options=(
            '--port -p text'
            '--no-browser -n none'
        ) ;;
    why)
        operand='file'
        options=(
            '--since - file'
            '--step - text'
            '--format -f choice text json markdown html'
            '--output -o file'
        ) ;;
    whatif)
        operand='file'
        options=(
            '--jobs -j text'
            '--cores - text'
            '--memory - text'
            '--touch - file'
            '--format -f choice text json markdown html'
            '--output -o file'
        ) ;;
    cpu)
        operand='file'
        options=(
            '--refresh -r text'
            '--names - text'
            '--format -f choice text json'
            '--output -o file'
        ) ;;
    diff)
        operand='file'
        options=(
            '--fail-above - text'
            '--metric - choice cpu wall memory'
            '--format -f choice text json markdown html'
            '--output -o file'
        ) ;;
    history)
        operand='file'
        options=(
            '--format -f choice text json markdown html'
            '--output -o file'
        ) ;;
    merge)
        operand='file'
        options=(
            '--output -o file'
        ) ;;
    export)
        operand='file'
        options=(
            '--format -f choice otlp csv compile-commands'
            '--output -o file'
            '--processes - none'
            '--max-bytes - text'
            '--service-name - text'
            '--no-header - none'
        ) ;;
    symbolize)
        operand='file'
        options=(
            '--binary-path - folders'
            '--debuginfod - none'
        ) ;;
    pprof)
        operand='file'
        options=(
            '--output -o folder'
            '--program - text'
            '--step - text'
            '--dump-interval - text'
            '--folded - none'
            '--binary-path - folders'
        ) ;;
    import)
        operand='file'
        options=(
            '--output -o file'
        ) ;;
    spans)
        operand='file'
        options=(
            '--input -i file'
        ) ;;
    doctor)
        operand='none'
        options=(
            '--format -f choice text json'
            '--output -o file'
        ) ;;
    esac
    # End of what it writes.
    options+=('--help -h none' '--version - none')
}

# Bash splits words at = and :. This joins them again into words, up to the cursor, and sets starts
# to the index of each in COMP_WORDS.
_proctrace_join_words() {
    local line=${COMP_LINE:0:COMP_POINT} piece i

    for ((i = 0; i <= COMP_CWORD; i++)); do
        if ((i == 0)) || [[ $line == [[:space:]]* ]]; then
            words+=('')
            starts+=("$i")
        fi
        line=${line#"${line%%[![:space:]]*}"}
        piece=${COMP_WORDS[i]-}
        ((i == COMP_CWORD)) && piece=$line
        words[${#words[@]} - 1]+=$piece
        line=${line:${#piece}}
    done
}

# Offers the arguments that start with the first one. Unlike compgen -W, it expands nothing.
_proctrace_offer() {
    local candidate

    for candidate in "${@:2}"; do
        [[ $candidate == "$1"* ]] && COMPREPLY+=("$candidate")
    done
    return 0
}

# Sets kind to what the option $1 takes, which may be abbreviated or end a run of letters.
_proctrace_find_option() {
    local option long short takes

    kind=none
    for option in "${options[@]}"; do
        IFS=' ' read -r long short takes <<<"$option"
        if [[ $1 == "$long" || ($1 =~ ^-[qh]?[a-z]$ && $short == "-${1: -1}") ]]; then
            kind=$takes
            return
        fi
        [[ $1 == --?* && $long == "$1"* ]] && kind=$takes
    done
}

# Completes the text $2 as the kind $1. Readline finds and quotes the names of files.
_proctrace_complete() {
    local -a choices

    case $1 in
    file) compopt -o default ;;
    folder | folders) compopt -o dirnames ;;
    choice*)
        IFS=' ' read -ra choices <<<"${1#choice}"
        _proctrace_offer "$2" "${choices[@]}"
        ;;
    esac
}

# Completes the traced command, which starts at words[$1].
_proctrace_complete_command() {
    if declare -F _comp_command_offset >/dev/null; then
        _comp_command_offset "${starts[$1]}"
    elif declare -F _command_offset >/dev/null; then
        _command_offset "${starts[$1]}"
    elif (($1 == ${#words[@]} - 1)); then
        compopt -o filenames
        mapfile -t COMPREPLY < <(compgen -c -- "${words[$1]}")
    else
        compopt -o default
    fi
}

_proctrace() {
    local -a words=() starts=() commands=() options=()
    local name=run operand=none kind=none options_ended='' i=1

    COMPREPLY=()
    _proctrace_join_words
    local last=$((${#words[@]} - 1))
    local current=${words[last]}

    if [[ ${1##*/} != proctrace-run ]]; then
        name=${words[1]-} i=2
    fi
    _proctrace_describe "$name"
    if ((last < i)); then
        [[ $current == -* ]] && commands=(--help --version)
        _proctrace_offer "$current" "${commands[@]}" help
        return
    elif [[ $name == help ]]; then
        ((last == i)) && _proctrace_offer "$current" "${commands[@]}"
        return
    fi

    for (( ; i < last; i++)); do
        if [[ $kind != none ]]; then
            kind=none
        elif [[ $options_ended || ${words[i]} != -* ]]; then
            [[ $operand == command ]] && break
        elif [[ ${words[i]} == -- ]]; then
            options_ended=yes
        else
            _proctrace_find_option "${words[i]}"
        fi
    done

    if [[ $kind != none ]]; then
        _proctrace_complete "$kind" "$current"
    elif ((i == last)) && [[ ! $options_ended && $current == --*=* ]]; then
        _proctrace_find_option "${current%%=*}"
        _proctrace_complete "$kind" "${current#*=}"
    elif ((i == last)) && [[ ! $options_ended && ($current == -* || $operand == none) ]]; then
        _proctrace_offer "$current" "${options[@]%% *}"
    elif [[ $operand == command ]]; then
        _proctrace_complete_command "$i"
    else
        _proctrace_complete "$operand" "$current"
    fi
}

complete -F _proctrace proctrace proctrace-run
