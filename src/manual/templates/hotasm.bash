# Completion for hotasm. It works without bash-completion, and with it also completes the profiled command's words.
# shellcheck shell=bash

# _hotasm_look_up COMMAND OPTION: sets operands and options; and offer and choices, if the option takes a value.
_hotasm_look_up() {
    offer=''
    case $1 in
@TABLES@
    esac
}

# Sets command, and offer and choices for the word at the cursor. `start` is where the profiled command begins.
_hotasm_read_line() {
    local ended=''
    command=${COMP_WORDS[1]}
    if ((COMP_CWORD == 1)) || [[ $COMP_CWORD == 2 && $command == help ]]; then
        _hotasm_look_up '' ''
        ((COMP_CWORD > 1)) || choices+=' help --help --version'
        offer=words
        return
    fi
    for ((start = 2; start < COMP_CWORD; start++)); do
        _hotasm_look_up "$command" "${COMP_WORDS[start]}"
        if [[ $offer ]]; then
            [[ ${COMP_WORDS[start + 1]} != = ]] || ((start += 1))
            # Bash splits a value such as cycles:u into three words.
            while [[ ${COMP_WORDS[start + 2]-} == : ]]; do ((start += 2)); done
            ((++start < COMP_CWORD)) || return 0
        elif [[ ${COMP_WORDS[start]} == -- ]]; then
            ended=yes
            ((start += 1))
            break
        elif [[ ${COMP_WORDS[start]} != -* && $operands == program ]]; then
            ended=yes
            break
        fi
    done
    _hotasm_look_up "$command" ''
    offer=$operands
    if [[ ! $ended && ($word == -* || $operands == nothing) ]]; then
        offer=words choices=$options
    fi
}

_hotasm() {
    local word=$2 command start operands='' options='' offer choices='' reply
    _hotasm_read_line
    if [[ $offer == program ]] && declare -F _command_offset >/dev/null; then
        _command_offset "$start"
        return
    fi
    [[ $offer != program ]] || ((start == COMP_CWORD)) || offer=files
    COMPREPLY=()
    while IFS= read -r reply; do COMPREPLY+=("$reply"); done < <(
        case $offer in
        words) compgen -W "$choices" -- "$word" ;;
        files) compgen -f -- "$word" ;;
        folders) compgen -d -- "$word" ;;
        pids) compgen -W "$(ps -A -o pid=)" -- "$word" ;;
        program) compgen -c -- "$word" ;;
        esac
    )
    [[ $offer == words || $offer == pids ]] || compopt -o filenames 2>/dev/null
    return 0
}

complete -F _hotasm hotasm
