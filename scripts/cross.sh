# Builds for the systems that this machine is not.
# shellcheck shell=bash

CROSS_TARGETS=(aarch64-macos.13.0 x86_64-macos.13.0 aarch64-freebsd.14.0 x86_64-freebsd.14.0)
CROSS=$PWD/build-cross

# library:the start of its names:its headers
STAND_INS=("Zydis:Zy:Zydis Zycore" "zstd:ZSTD_:zstd.h zstd_errors.h" "z::zlib.h zconf.h"
    "expat:XML_:expat.h expat_external.h" "dw:dw:elfutils dwarf.h" "elf::libelf.h gelf.h" "lzma:lzma_:lzma.h lzma"
    "minizip::minizip" "cmocka::cmocka.h")

need_zig() {
    [[ -e $CACHE/zig/zig ]] && return
    need_packages python3-pip
    echo "dev: installing $ZIG from PyPI into $CACHE/zig" >&2
    rm -rf "$CACHE/zig-download"
    "$PYTHON" -m pip install -q --no-compile --root-user-action=ignore --target "$CACHE/zig-download" "$ZIG"
    mv "$CACHE/zig-download/ziglang" "$CACHE/zig"
    rm -rf "$CACHE/zig-download"
}

# write_tool PATH WORD...: CMake takes one word for a tool.
write_tool() {
    printf '#!/bin/sh\nexec %s"$@"\n' "$(printf '%q ' "${@:2}")" >"$1"
    chmod +x "$1"
}

# Zydis and the others cannot be had for these targets. So each gets this machine's headers, and a library of empty
# functions with the real one's names: enough for the linker to find every fault, and not to run.
# make_stand_ins FOLDER SUFFIX
make_stand_ins() {
    local row name prefix headers header
    mkdir -p "$1/include"
    for row in "${STAND_INS[@]}"; do
        IFS=: read -r name prefix headers <<<"$row"
        [[ -e $1/lib/lib$name$2 ]] && continue
        for header in $headers; do
            ln -sfn "/usr/include/$header" "$1/include/$header"
        done
        nm -D --defined-only --without-symbol-versions "$(cc "-print-file-name=lib$name.so")" |
            awk -v prefix="^$prefix" '$2 == "T" && $3 ~ prefix && !seen[$3]++ { print "void " $3 "(void) {}" }' >"$1/$name.c"
        "$1/cc" -shared -o "$1/lib/lib$name$2" "$1/$name.c"
    done
    # macOS keeps these outside its C library.
    if [[ $2 == .dylib && ! -e $1/lib/libiconv$2 ]]; then
        printf 'void %s(void) {}\n' iconv iconv_open iconv_close >"$1/iconv.c"
        "$1/cc" -shared -o "$1/lib/libiconv$2" "$1/iconv.c"
    fi
}

# cross_build TARGET
cross_build() {
    local folder=$CROSS/${1%%.*} system=FreeBSD suffix=.so log
    [[ $1 != *macos* ]] || system=Darwin suffix=.dylib
    local tools=$folder/tools
    mkdir -p "$tools/first" "$tools/lib"
    # FreeBSD has another library's headers of these names, which zig would find first, and lacks two types for them.
    ln -sf /usr/include/{gelf,libelf}.h "$tools/first"
    write_tool "$tools/cc" "$CACHE/zig/zig" cc -target "$1" -g0 -fno-sanitize=undefined "-L$tools/lib" \
        "-I$tools/first" -DElf64_Section=Elf64_Half -DElf64_auxv_t=Elf64_Auxinfo
    write_tool "$tools/ar" "$CACHE/zig/zig" ar
    write_tool "$tools/ranlib" "$CACHE/zig/zig" ranlib
    make_stand_ins "$tools" "$suffix"
    local jdk
    jdk=$(dirname "$(dirname "$(realpath "$(command -v javac)")")")
    ln -sfn /usr/include/mono-2.0/mono "$tools/include/mono"
    log=$(cmake -S . -B "$folder" -G Ninja --log-level=ERROR "-DCMAKE_SYSTEM_NAME=$system" "-DCMAKE_SYSTEM_PROCESSOR=${1%%-*}" \
        "-DCMAKE_C_COMPILER=$tools/cc" "-DCMAKE_AR=$tools/ar" "-DCMAKE_RANLIB=$tools/ranlib" -DCMAKE_BUILD_TYPE=None \
        -DCMAKE_C_FLAGS=-O0 -DCMAKE_C_FLAGS_NONE= "-DCMAKE_FIND_ROOT_PATH=$tools" -DCMAKE_PREFIX_PATH=/ \
        -DCMAKE_FIND_ROOT_PATH_MODE_LIBRARY=ONLY -DCMAKE_FIND_ROOT_PATH_MODE_INCLUDE=ONLY -DCMAKE_SKIP_RPATH=ON \
        "-DJVMTI_INCLUDE=$jdk/include" "-DJNI_SYSTEM_INCLUDE=$jdk/include/linux" -DHOTASM_MONO_PROBES=OFF \
        -DHOTASM_WERROR=ON "${@:2}" 2>&1 && cmake --build "$folder" -- -k 0 2>&1) ||
        fail "the build for $1 failed:"$'\n'"$(grep -v '^\[\|^-- ' <<<"$log")"
    describe_cross_build "$folder"
}

# describe_cross_build FOLDER
describe_cross_build() {
    local file whole=() in_part=()
    for file in "$1"/bin/* "$1"/lib/hotasm/*.*; do
        if grep -qa libZydis "$file"; then in_part+=("${file##*/}"); else whole+=("${file##*/}"); fi
    done
    echo "${1#"$PWD"/}"
    echo "  linked: ${whole[*]}"
    echo "  compiled, but linked only against empty stand-ins for their libraries: ${in_part[*]}"
}

run_cross() {
    need_packages "${BUILD_PACKAGES[@]}" libcmocka-dev binutils
    need_zig
    local target wanted built=
    for target in "${CROSS_TARGETS[@]}"; do
        for wanted in "${@:-${target%%.*}}"; do
            [[ $wanted == "${target%%.*}" ]] || continue
            # Each system's unit tests are built for one architecture.
            cross_build "$target" "-DHOTASM_TESTS=$([[ $target == aarch64* ]] && echo ON || echo OFF)"
            built=yes
        done
    done
    [[ $built ]] || fail "the targets are: ${CROSS_TARGETS[*]%%.*}"
}
