#!/usr/bin/env bash
# Runs checks of tests/fresh, each in a minimal Debian of its own, made by debootstrap. It needs root.
# Usage: scripts/fresh.sh PACKAGES_FOLDER CHECK...
# "test=PATTERN" runs only the tests whose names match.
# With HOTASM_ROOTS set to a folder, the roots are kept there, and a second run goes on in them.
set -euo pipefail
packages=$(realpath -m "$1")
shift
cd "$(dirname "$0")/.."
source scripts/mirrors.sh

# shellcheck disable=SC1091
SUITE=$(source /etc/os-release && echo "$VERSION_CODENAME")
# Whatever is mounted or started in here ends with the command.
CONTAINED=(unshare --mount --pid --fork --kill-child)

fail() {
    echo "fresh: $*" >&2
    exit 1
}

make_base() {
    local mirror
    mirror=$(debian_mirrors | awk -v suite="$SUITE" '$2 == suite { print $1; exit }')
    [[ $mirror ]] || fail "apt knows no mirror of Debian $SUITE; run this on Debian, after apt-get update"
    echo "fresh: installing a minimal Debian $SUITE" >&2
    "${CONTAINED[@]}" debootstrap --variant=minbase "$SUITE" "$1" "$mirror" >"$1.log" || fail "$(tail "$1.log")"
}

# The root reaches the network as this system does, and starts no services.
configure() {
    debian_mirrors | sed 's/.*/deb & main/' >"$1/etc/apt/sources.list"
    apt-config dump Acquire | { grep -i '::proxy' || true; } >"$1/etc/apt/apt.conf.d/proxy"
    cp -L /etc/resolv.conf /etc/hosts "$1/etc"
    [[ ! -d /usr/local/share/ca-certificates ]] || cp -rL /usr/local/share/ca-certificates "$1/usr/local/share"
    printf '#!/bin/sh\nexit 101\n' >"$1/usr/sbin/policy-rc.d"
    chmod +x "$1/usr/sbin/policy-rc.d"
    echo force-unsafe-io >"$1/etc/dpkg/dpkg.cfg.d/no-sync"
}

# What the checks work from: themselves, the example, the packages, and what is committed.
supply() {
    rm -rf "$1"
    mkdir -p "$1"
    cp tests/fresh/*.sh examples/matrix/Matrix.java "$1"
    javac --release 8 -Xlint:-options -d "$1" examples/matrix/Matrix.java
    [[ ! -d $packages ]] || cp -r "$packages/." "$1"
    git init -q --bare --initial-branch=main "$1/hotasm.git"
    git -C "$1/hotasm.git" fetch -q --force --depth=1 "file://$PWD" HEAD:main
    chmod -R a+rX "$1"
}

# enter ROOT COMMAND...: not by chroot, in which a program may not make namespaces.
enter() {
    # shellcheck disable=SC2016
    "${CONTAINED[@]}" sh -ec '
        mount --bind "$0" "$0"
        cd "$0"
        mount -t proc proc proc
        mount -t sysfs -o ro sysfs sys
        mount -t tmpfs tmpfs dev/shm
        mount -t devpts -o newinstance,ptmxmode=666 devpts dev/pts
        pivot_root . mnt
        cd /
        umount --lazy /mnt
        env -i HOME=/root LANG=C.UTF-8 PATH=/usr/local/bin:/usr/sbin:/usr/bin "$@"' "$@" </dev/null
}

remove_roots() {
    if grep -qsF " $roots/" /proc/self/mountinfo; then
        fail "something is still mounted in $roots, so it is kept"
    fi
    rm -rf --one-file-system "$roots"
}

((EUID == 0)) || fail "debootstrap needs root"
for check in "$@"; do
    [[ -x tests/fresh/${check%%=*}.sh ]] || fail "there is no check \"$check\"; there are deb, tarball, clone and test"
done
if [[ ${HOTASM_ROOTS:-} ]]; then
    roots=$(realpath -m "$HOTASM_ROOTS")
    mkdir -p "$roots"
else
    roots=$(mktemp -d /var/tmp/hotasm-roots.XXXXXX)
    trap remove_roots EXIT
fi
[[ -x $roots/base/usr/bin/apt-get ]] || make_base "$roots/base"
for word in "$@"; do
    IFS='=' read -r check pattern <<<"$word"
    [[ -d $roots/$check ]] || cp -a "$roots/base" "$roots/$check"
    configure "$roots/$check"
    supply "$roots/$check/supplies"
    enter "$roots/$check" "/supplies/$check.sh" ${pattern:+"$pattern"} || fail "$check failed"
    echo "fresh: $check passed" >&2
done
