# Completion for hotasm.

function __hotasm_takes_name
    set -l words (commandline -opc)
    contains -- "$words[2..]" '' help
end

function __hotasm_is -a name
    set -l words (commandline -opc)
    test "$words[2]" = $name
end

# Prints the profiled command's words so far, and fails if hotasm's own options have not ended.
function __hotasm_program
    set -l words (commandline -opc)
    set -l valued __hotasm_$words[2]_valued
    set -e words[1..2]
    while set -q words[1]
        if test "$words[1]" = --
            string escape -- $words[2..]
            return 0
        else if contains -- $words[1] $$valued
            set -e words[1]
        else if set -q $valued; and not string match -q -- '-*' $words[1]
            string escape -- $words
            return 0
        end
        set -e words[1]
    end
    return 1
end

function __hotasm_takes_options -a name
    __hotasm_is $name; and not __hotasm_program >/dev/null
end

function __hotasm_complete_program
    set -l word (commandline -ct)
    set -l program (__hotasm_program)
    or not string match -q -- '-*' "$word"
    and complete --do-complete=(string join ' ' -- $program "$word")
end

complete -c hotasm -f
complete -c hotasm -n __hotasm_takes_name -l help -d 'List the commands'
complete -c hotasm -n __hotasm_takes_name -l version -d 'Print the version'
@TABLES@
