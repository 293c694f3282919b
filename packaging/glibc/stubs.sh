#!/usr/bin/env bash
# Makes three libraries to link against, which say what libpthread, libdl and librt held before glibc 2.34 took their
# functions into libc under new versions. What is linked against them asks for the old versions from the old files,
# which every later glibc still gives. They are never installed or loaded.
# Usage: stubs.sh READELF FOLDER COMPILER [FLAG...]
set -euo pipefail
readelf=$1 folder=$2
shift 2

# Prints "VERSION NAME" for each function that has moved, with the last version that it had before.
moved_functions() {
    "$readelf" --wide --dyn-syms "$("$@" -print-file-name=libc.so.6)" | awk '$4 == "FUNC" && $7 != "UND" { print $8 }' |
        sort -V | awk -F '@+' '
            /@@GLIBC_2\.3[2-4]$/ { has_moved[$1] = 1 }
            /[^@]@GLIBC_2\.([0-9]|[12][0-9])(\.|$)/ { before[$1] = $2 }
            END { for (name in has_moved) if (name in before) print before[name], name }' | sort -V
}

# make_stub SONAME PATTERN DEFINITIONS COMPILER [FLAG...]: the further definitions get no version.
make_stub() {
    local stub=$folder/${1%%.*} functions
    functions=$(grep -E " ($2)" <<<"$moved")
    { echo "$3" && awk '{ print "void " $2 "(void) {}" }' <<<"$functions"; } >"$stub.c"
    awk '$1 != version { print (NR > 1 ? "};" : ""), $1, "{"; version = $1 } { print $2 ";" } END { print "};" }' \
        <<<"$functions" >"$stub.map"
    "${@:4}" -w -fno-builtin -fno-lto -fPIC -shared -nostdlib "-Wl,-soname,$1,--version-script,$stub.map" -o "$stub.stub" "$stub.c"
}

mkdir -p "$folder"
moved=$(moved_functions "$@")
# Under glibc these two are the loader's. Naming its file would keep an agent from loading under musl.
make_stub libpthread.so.0 '_*pthread_|sem_' 'void __tls_get_addr(void) {} long __stack_chk_guard = 1;' "$@"
make_stub libdl.so.2 dl '' "$@"
make_stub librt.so.1 'timer_|shm_|aio_|lio_|mq_' '' "$@"
