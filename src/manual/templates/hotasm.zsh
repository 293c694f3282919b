#compdef hotasm

# _pids would offer only this terminal's processes.
_hotasm_pids() {
    local -a processes=(${${${(f)"$(ps -A -o pid= -o comm=)"}## #}/ /:})
    _describe -t processes process processes
}

local -a specs
local name=$words[2]
if (( CURRENT == 2 )) || [[ $CURRENT == 3 && $name == help ]]; then
    name=
fi

case $name in
@TABLES@
(*)
    return 1
    ;;
esac

if [[ -n $name ]]; then
    local curcontext=${curcontext%:*:*}:hotasm-$name:
    shift words
    (( CURRENT-- ))
    _arguments -S : $specs
elif [[ $PREFIX == -* ]]; then
    _arguments '--help[List the commands]' '--version[Print the version]'
else
    _describe -t commands command specs
fi
