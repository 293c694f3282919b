# Builds for Arm Linux, and runs that build under qemu-user or in a guest with Debian's kernel.
# shellcheck shell=bash

ARM_ROOT=$CACHE/arm64
ARM_APT=$CACHE/arm64-apt
# These give the guest the host's folders. They are loaded in this order, and newer kernels lack some.
GUEST_MODULES=(virtio_mmio netfs fscache 9pnet 9pnet_virtio 9p)

# arm_apt PROGRAM WORD...: runs one of apt's programs on lists of its own, so that the host's are untouched.
arm_apt() {
    "$1" -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o "Dir::State=$ARM_APT" -o "Dir::Cache=$ARM_APT" \
        -o "Dir::State::status=$ARM_APT/status" -o Debug::NoLocking=true -o "APT::Sandbox::User=$(id -un)" \
        -o Acquire::Languages=none -o Acquire::IndexTargets::deb::DEP-11::DefaultEnabled=false \
        ${arm_sources[@]+"${arm_sources[@]}"} "${@:2}"
}

# need_arm_lists RELEASE: "own" is this system's release of Debian.
need_arm_lists() {
    [[ ${arm_release:-} != "$1" ]] || return 0
    rm -rf "$ARM_APT"
    mkdir -p "$ARM_APT/lists/partial" "$ARM_APT/archives/partial"
    touch "$ARM_APT/status"
    arm_release=$1 arm_sources=()
    if [[ $1 != own ]]; then
        local mirror
        mirror=$(debian_mirrors | awk '$2 !~ /-/ && !seen++ { print $1 }')
        echo "deb ${mirror:-http://deb.debian.org/debian} $1 main" >"$ARM_APT/sources.list"
        arm_sources=(-o "Dir::Etc::SourceList=$ARM_APT/sources.list" -o Dir::Etc::SourceParts=-)
    fi
    arm_apt apt-get -qq update
}

# need_arm_root FOLDER RELEASE PACKAGE...: unpacks these, all that they need, and those that were wanted before, into the folder.
need_arm_root() {
    local root=$1 release=$2 packages link
    shift 2
    mapfile -t packages < <({ printf '%s\n' "$@" && cat "$root/.packages"; } 2>/dev/null | sort -u)
    [[ $(cat "$root/.packages" 2>/dev/null) != "$(printf '%s\n' "${packages[@]}")" ]] || return 0
    echo "dev: unpacking Debian's arm64 packages into $root" >&2
    need_arm_lists "$release"
    arm_apt apt-get -qq install -y --download-only --no-install-recommends "${packages[@]}"
    rm -rf "$root"
    mkdir -p "$root"
    printf '%s\0' "$ARM_APT"/archives/*.deb | xargs -0 -P "$CORES" -I {} dpkg-deb -x {} "$root"
    rm "$ARM_APT"/archives/*.deb
    [[ -e $root/lib ]] || ln -s usr/lib "$root/lib"
    # A relative link holds both here and in the guest.
    find "$root" -type l -lname '/*' | while read -r link; do
        ln -sfn "$(realpath -ms --relative-to "${link%/*}" "$root$(readlink "$link")")" "$link"
    done
    printf '%s\n' "${packages[@]}" >"$root/.packages"
}

# need_guest_kernel FOLDER RELEASE PACKAGE: takes the kernel, the modules and a shell out of Debian's packages.
need_guest_kernel() {
    local boot=$1 image number module
    [[ $(cat "$boot/.modules" 2>/dev/null) != "${GUEST_MODULES[*]}" ]] || return 0
    echo "dev: unpacking Debian's $3 into $boot" >&2
    need_arm_lists "$2"
    image=$(arm_apt apt-cache depends "$3" | awk '$1 == "Depends:" && $2 ~ /^linux-image/ && !seen++ { print $2 }')
    rm -rf "$boot"
    mkdir -p "$boot"/{all,initial/modules}
    (cd "$boot/all" && arm_apt apt-get -qq download "$image" busybox-static)
    printf '%s\0' "$boot"/all/*.deb | xargs -0 -I {} dpkg-deb -x {} "$boot/all"
    mv "$boot"/all/boot/vmlinuz-* "$boot/kernel"
    find "$boot/all" -type f -path '*/bin/busybox' -exec mv {} "$boot/initial" ';'
    for number in "${!GUEST_MODULES[@]}"; do
        module=$(find "$boot/all" -name "${GUEST_MODULES[number]}.ko*")
        [[ -z $module ]] || xzcat -f "$module" >"$boot/initial/modules/$number-${GUEST_MODULES[number]}.ko"
    done
    rm -rf "$boot/all"
    echo "${GUEST_MODULES[*]}" >"$boot/.modules"
}

# build_for_arm FOLDER CMAKE_OPTION...
build_for_arm() {
    build_in "$1" -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 -DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc \
        "-DCMAKE_SYSROOT=$ARM_ROOT" "-DCMAKE_CROSSCOMPILING_EMULATOR=qemu-aarch64;-L;$ARM_ROOT" -DCMAKE_SKIP_RPATH=ON \
        -DCMAKE_FIND_ROOT_PATH_MODE_PROGRAM=NEVER -DHOTASM_MONO_PROBES=OFF -DHOTASM_WERROR=ON "${@:2}"
}

build_all_for_arm() {
    need_arm_root "$ARM_ROOT" own "${ARM_PACKAGES[@]}" "${ARM_TEST_PACKAGES[@]}"
    build_for_arm build-arm -DHOTASM_TESTS=ON
}

# Builds what the packaged jar carries for Arm. The headers of Mono and of probes are the same for every architecture.
build_portable_for_arm() {
    need_packages "${ARM_CROSS_PACKAGES[@]}"
    need_arm_root "$ARM_ROOT" own "${ARM_PACKAGES[@]}"
    local headers=$PWD/build-arm-package/headers
    mkdir -p "$headers/sys"
    ln -sf "/usr/include/$(gcc -print-multiarch)"/sys/sdt*.h "$headers/sys"
    BUILD_TARGETS=portable build_for_arm build-arm-package -DMONO_INCLUDE=/usr/include/mono-2.0 -DHOTASM_MONO_PROBES=ON \
        "-DCMAKE_C_FLAGS=-idirafter $headers"
}

# run_arm_tests PYTEST_OPTION...: this machine's own hotasm makes the reports.
run_arm_tests() {
    rm -rf "$ARM_APT"
    build_in build
    PYTHONPATH=tests/system:tests/guest "$PYTHON" -B -m pytest -q -rs -p no:cacheprovider -p conftest "$@"
}

run_arm() {
    need_packages "${BUILD_PACKAGES[@]}" "${ARM_CROSS_PACKAGES[@]}" qemu-user llvm
    need_arm_root "$CACHE/arm64-jdk-25" trixie openjdk-25-jre-headless
    need_jdks
    build_all_for_arm
    (($#)) || ctest --test-dir build-arm --output-on-failure -j "$CORES" --no-tests=error
    run_arm_tests tests/arm -s "$@"
}

run_guest() {
    need_packages "${BUILD_PACKAGES[@]}" "${ARM_CROSS_PACKAGES[@]}" "${GUEST_PACKAGES[@]}"
    need_guest_kernel "$CACHE/arm64-boot" own linux-image-arm64
    if [[ ${1:-} == --short ]]; then
        need_arm_root "$ARM_ROOT" own "${ARM_PACKAGES[@]}"
        BUILD_TARGETS="hotasm hotasm-hook hotasm-timer hotasm-jvm signal-witness" \
            build_for_arm build-guest -DCMAKE_BUILD_TYPE=None -DCMAKE_C_FLAGS=-pipe
        HOTASM_GUEST_BUILD=$PWD/build-guest run_arm_tests tests/guest -p guest_fixtures -m short --ignore tests/guest/test_guest_newer.py "${@:2}"
    else
        build_all_for_arm
        need_guest_kernel "$CACHE/arm64-boot-16k" trixie linux-image-arm64-16k
        run_arm_tests tests/guest -p guest_fixtures -s "$@"
    fi
}
