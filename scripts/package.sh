#!/usr/bin/env bash
# Packages a build, on Debian. Usage: scripts/package.sh BUILD OUTPUT [deb|tarball|sources]...
set -euo pipefail
shopt -s inherit_errexit
umask 022
build=$(realpath "$1")
output=$(realpath -m "$2")
shift 2
cd "$(dirname "$0")/.."
source scripts/mirrors.sh

# By Debian's source package: the licence under which we pass a library on, where it offers several.
declare -A LICENCES=([bzip2]=bzip2-1.0.6 [elfutils]=LGPL-3.0-or-later [expat]=MIT [libbpf]=BSD-2-Clause
    [libiberty]=LGPL-2.1-or-later [libzstd]=BSD-3-Clause [minizip]=Zlib [xz-utils]="public domain"
    [zlib]=Zlib [zydis]=MIT)

VERSION=$(sed -n 's/^CMAKE_PROJECT_VERSION:STATIC=//p' "$build/CMakeCache.txt")
MAINTAINER="${DEBFULLNAME:-Local build} <${DEBEMAIL:-nobody@hotasm.invalid}>"
export SOURCE_DATE_EPOCH=${SOURCE_DATE_EPOCH:-$(git log -1 --format=%ct 2>/dev/null || date +%s)}
TAR=(tar --sort=name --owner=0 --group=0 --numeric-owner "--mtime=@$SOURCE_DATE_EPOCH")
declare -A ORIGIN

fail() {
    echo "package: $*" >&2
    exit 1
}

# fill_in TEMPLATE NAME=VALUE...
fill_in() {
    local text pair
    text=$(<"packaging/$1")
    for pair in "VERSION=$VERSION" "MAINTAINER=$MAINTAINER" "${@:2}"; do
        text=${text//"@${pair%%=*}@"/"${pair#*=}"}
    done
    echo "$text"
}

# shared_libraries PROGRAM: all that it loads at its start, but for glibc.
shared_libraries() {
    env -u LD_LIBRARY_PATH -u LD_PRELOAD ldd "$1" | awk '$2 == "=>" && $1 !~ /^lib(c|m|dl|rt|pthread)\.so/ { print $3 }'
}

# Sets ORIGIN[LIBRARY] to "PACKAGE SOURCE_PACKAGE VERSION". dpkg may know a file of /usr/lib by its path in /lib.
find_origins() {
    local paths owners library path owner source
    mapfile -t paths < <(realpath -m "$@")
    owners=$(dpkg-query -S "${paths[@]}" "${paths[@]#/usr}" 2>/dev/null) || true
    for library in "$@"; do
        path=$(realpath -m "$library")
        owner=$(awk -F ': ' -v path="$path" '$2 == path || "/usr" $2 == path { print $1; exit }' <<<"$owners")
        [[ $owner ]] || fail "$path is from no Debian package, so its licence and source are unknown"
        ORIGIN[$library]=$(dpkg-query -W -f '${Package} ${source:Package} ${source:Version}' "$owner")
        read -r _ source _ <<<"${ORIGIN[$library]}"
        [[ ${LICENCES[$source]:-} ]] || fail "read the licence of $source, for $library, and add it to $0"
    done
}

# add_licences PREFIX FOLDER_OF_TEXTS LIBRARY...
add_licences() {
    local documents=$1/share/doc/hotasm library package source version rows=
    mkdir "$documents/licences"
    for library in "${@:3}"; do
        read -r package source version <<<"${ORIGIN[$library]}"
        cp "/usr/share/doc/$package/copyright" "$documents/licences/$package.txt"
        rows+=$(printf '\n  %-18s %-36s %s' "${library##*/}" "$source $version" "${LICENCES[$source]}")
    done
    fill_in copyright "COMMON=$2" "LIBRARIES=${rows#$'\n'}" "YEAR=$(date -ud "@$SOURCE_DATE_EPOCH" +%Y)" \
        >"$documents/copyright"
}

stage() {
    cmake --install "$build" --prefix "$1" >/dev/null
    strip --strip-unneeded --remove-section=.comment "$1/bin/hotasm" "$1"/lib/hotasm/*.so \
        "$1/lib/hotasm/signal-witness" "$1/lib/hotasm/self-test-workload"
}

make_deb() {
    local root=$work/debian/hotasm architecture depends built_using library
    stage "$root/usr"
    add_licences "$root/usr" /usr/share/common-licenses "${STATIC_LIBRARIES[@]}"
    ln -sf ../../common-licenses/Apache-2.0 "$root/usr/share/doc/hotasm/LICENSE"
    mv "$root/usr/share/zsh/site-functions" "$root/usr/share/zsh/vendor-completions"
    fill_in changelog "DATE=$(date -uRd "@$SOURCE_DATE_EPOCH")" >"$root/usr/share/doc/hotasm/changelog"
    gzip -9n "$root"/usr/share/man/man1/* "$root/usr/share/doc/hotasm/changelog"

    mkdir "$root/DEBIAN"
    touch "$work/debian/control"
    # The Mono module's undefined symbols are Mono's own.
    depends=$(cd "$work" && dpkg-shlibdeps -O --warnings=0 "$root/usr/bin/hotasm" "$root"/usr/lib/hotasm/*.so)
    built_using=$(for library in "${STATIC_LIBRARIES[@]}"; do echo "${ORIGIN[$library]}"; done |
        awk '{ printf "%s%s (= %s)", (NR > 1 ? ", " : ""), $2, $3 }')
    architecture=$(dpkg --print-architecture)
    fill_in control "ARCHITECTURE=$architecture" "DEPENDS=${depends#*=}" "BUILT_USING=$built_using" \
        "SIZE=$(du -sk --apparent-size "$root/usr" | cut -f1)" >"$root/DEBIAN/control"
    (cd "$root" && find usr -type f -print0 | LC_ALL=C sort -z | xargs -0 md5sum >DEBIAN/md5sums)
    made=$output/hotasm_${VERSION}_$architecture.deb
    dpkg-deb --root-owner-group --build "$root" "$made" >/dev/null
}

# bundle FILE FOLDER_FROM_FILE. Unlike a RUNPATH, an RPATH also serves the libraries' own needs, so they stay as they
# are; and it comes before an LD_LIBRARY_PATH that is meant for the profiled program.
bundle() {
    local libraries library
    libraries=$(shared_libraries "$1")
    for library in $libraries; do
        install -D -m 644 -t "${1%/*}/$2" "$library"
    done
    [[ ! $libraries ]] || patchelf --force-rpath --set-rpath "\$ORIGIN/$2" "$1"
}

make_tarball() {
    local name
    name=hotasm-$VERSION-linux-$(uname -m)
    local root=$work/$name
    stage "$root"
    # Never in lib/hotasm itself, which users put on their programs' library path.
    bundle "$root/bin/hotasm" ../lib/hotasm/bundled
    bundle "$root"/lib/hotasm/hsdis-*.so hsdis-libraries
    add_licences "$root" licences/common "${SHARED_LIBRARIES[@]}" "${STATIC_LIBRARIES[@]}"
    install -D -m 644 -t "$root/share/doc/hotasm/licences/common" /usr/share/common-licenses/{Apache-2.0,BSD,*GPL-[23]*}
    made=$output/$name.tar.gz
    "${TAR[@]}" -C "$work" -c "$name" | gzip -n >"$made"
}

# What the LGPL asks for: the libraries' sources, and hotasm's own to link with them again.
make_sources() {
    local name=hotasm-$VERSION-sources library source version wanted=()
    local root=$work/$name apt=$work/apt
    for library in "${SHARED_LIBRARIES[@]}" "${STATIC_LIBRARIES[@]}"; do
        read -r _ source version <<<"${ORIGIN[$library]}"
        [[ ${LICENCES[$source]} != *GPL* ]] || wanted+=("$source=$version")
    done
    # Lists of our own, so that the system needs no deb-src lines.
    mkdir -p "$root" "$apt/lists/partial" "$apt/parts"
    debian_mirrors | sed 's/.*/deb-src & main/' >"$apt/sources.list"
    local options=(-qq -o "Dir::Etc::SourceList=$apt/sources.list" -o "Dir::Etc::SourceParts=$apt/parts"
        -o "Dir::State::Lists=$apt/lists" -o "Dir::Cache=$apt" -o "APT::Sandbox::User=$(id -un)")
    apt-get "${options[@]}" update
    (cd "$root" && apt-get "${options[@]}" source --download-only "${wanted[@]}" >/dev/null) ||
        fail "cannot fetch the sources of ${wanted[*]}; if Debian has replaced these versions, upgrade and build again"
    git ls-files -z --cached --others --exclude-standard |
        "${TAR[@]}" --null -T - --transform "s,^,hotasm-$VERSION/,S" -c | gzip -n >"$root/hotasm-$VERSION.tar.gz"
    made=$output/$name.tar
    "${TAR[@]}" -C "$work" -cf "$made" "$name"
}

command -v dpkg-query >/dev/null || fail "packages are made on Debian; elsewhere, use cmake --install"
(($#)) || set -- deb tarball sources
mapfile -t STATIC_LIBRARIES <"$build/static-libraries.txt"
mapfile -t SHARED_LIBRARIES < <(shared_libraries "$build/bin/hotasm")
find_origins "${SHARED_LIBRARIES[@]}" "${STATIC_LIBRARIES[@]}"
mkdir -p "$output"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
for kind in "$@"; do
    declare -F "make_$kind" >/dev/null || fail "\"$kind\" is not one of deb, tarball and sources"
    "make_$kind"
    echo "$made"
done
