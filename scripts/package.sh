#!/usr/bin/env bash
# Packages a build, on Debian.
# Usage: scripts/package.sh BUILD OUTPUT [--also BUILD] [deb|tarball|jar|sources|repository]...
# The jar also carries the other build, which is for another architecture and needs only its target "portable".
set -euo pipefail
shopt -s inherit_errexit
umask 022
build=$(realpath "$1")
output=$(realpath -m "$2")
shift 2
builds=("$build")
if [[ ${1:-} == --also ]]; then
    builds+=("$(realpath "$2")")
    shift 2
fi
cd "$(dirname "$0")/.."
source scripts/mirrors.sh

NEWEST_GLIBC=2.28 NEWEST_GLIBC_OF_AGENTS=2.17

setting() {
    sed -n "s/^$1:[A-Z]*=//p" "$build/CMakeCache.txt"
}

VERSION=$(setting CMAKE_PROJECT_VERSION)
MAINTAINER="${DEBFULLNAME:-Local build} <${DEBEMAIL:-nobody@hotasm.invalid}>"
export SOURCE_DATE_EPOCH=${SOURCE_DATE_EPOCH:-$(git log -1 --format=%ct 2>/dev/null || date +%s)}
TAR=(tar --sort=name --owner=0 --group=0 --numeric-owner "--mtime=@$SOURCE_DATE_EPOCH")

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

# Prints "SOURCE_PACKAGE VERSION LICENCE" for each source of the libraries that these builds hold.
origins() {
    sort -u "${@/%//portable-origins.txt}"
}

# check_glibc VERSION FILE...
check_glibc() {
    local file needed
    for file in "${@:2}"; do
        needed=$(grep -o 'GLIBC_[0-9A-Z_.]*' <<<"GLIBC_$1 $(readelf --wide --version-info "$file")" | sort -V | tail -1)
        [[ $needed == "GLIBC_$1" ]] || fail "$file needs $needed, and must run under glibc $1; see packaging/glibc"
    done
}

# check_portable BUILD. The .deb does without this, since it is for the builder's own glibc.
check_portable() {
    local tree=$1/portable
    check_glibc "$NEWEST_GLIBC" "$tree/bin/hotasm" "$tree"/lib/hotasm/{signal-witness,self-test-workload}
    check_glibc "$NEWEST_GLIBC_OF_AGENTS" "$tree"/lib/hotasm/{*.so,bundled/*}
}

# Writes the jar for all the builds into the work folder.
pack_jar() {
    local each machine carried=
    [[ ! -e $work/hotasm-jmh.jar ]] || return 0
    for each in "${builds[@]}"; do
        check_portable "$each"
        machine=$(readelf --file-header "$each/portable/bin/hotasm" | awk '$1 == "Machine:" { print tolower($NF) }')
        carried+="linux-${machine/-/_}=$each/portable;"
    done
    cmake "-DJAR=$work/hotasm-jmh.jar" "-DCLASSES=$build/plugins/jmh/classes" "-DWORK=$work/jar" "-DCARRIED=$carried" \
        -P cmake/jar.cmake
}

stage() {
    cmake --install "$build" --prefix "$1" >/dev/null
    strip --strip-unneeded --remove-section=.comment "$1/bin/hotasm" "$1"/lib/hotasm/*.so \
        "$1/lib/hotasm/signal-witness" "$1/lib/hotasm/self-test-workload"
    cp -r "$build"/portable/share/doc/hotasm/{copyright,licences} "$1/share/doc/hotasm"
}

make_deb() {
    local root=$work/debian/hotasm architecture depends built_using
    stage "$root/usr"
    rm -r "$root/usr/share/doc/hotasm/licences/common"
    ln -s ../../../common-licenses "$root/usr/share/doc/hotasm/licences/common"
    ln -sf ../../common-licenses/Apache-2.0 "$root/usr/share/doc/hotasm/LICENSE"
    mv "$root/usr/share/zsh/site-functions" "$root/usr/share/zsh/vendor-completions"
    fill_in changelog "DATE=$(date -uRd "@$SOURCE_DATE_EPOCH")" >"$root/usr/share/doc/hotasm/changelog"
    gzip -9n "$root"/usr/share/man/man1/* "$root/usr/share/doc/hotasm/changelog"

    mkdir "$root/DEBIAN"
    touch "$work/debian/control"
    # The Mono module's undefined symbols are Mono's own.
    depends=$(cd "$work" && dpkg-shlibdeps -O --warnings=0 "$root/usr/bin/hotasm" "$root"/usr/lib/hotasm/*.so)
    built_using=$(origins "$build" | awk '{ printf "%s%s (= %s)", (NR > 1 ? ", " : ""), $1, $2 }')
    architecture=$(dpkg --print-architecture)
    fill_in control "ARCHITECTURE=$architecture" "DEPENDS=${depends#*=}" "BUILT_USING=$built_using" \
        "SIZE=$(du -sk --apparent-size "$root/usr" | cut -f1)" >"$root/DEBIAN/control"
    (cd "$root" && find usr -type f -print0 | LC_ALL=C sort -z | xargs -0 md5sum >DEBIAN/md5sums)
    made=$output/hotasm_${VERSION}_$architecture.deb
    dpkg-deb --root-owner-group --build "$root" "$made" >/dev/null
}

make_tarball() {
    local name
    name=hotasm-$VERSION-linux-$(uname -m)
    local root=$work/$name
    check_portable "$build"
    stage "$root"
    cp -R "$build"/portable/{bin,lib} "$root"
    rm "$root/lib/hotasm/libhotasm-exec.so"
    chmod -R a+rX,go-w "$root"
    made=$output/$name.tar.gz
    "${TAR[@]}" -C "$work" -c "$name" | gzip -n >"$made"
}

make_jar() {
    pack_jar
    made=$output/hotasm-jmh.jar
    cp "$work/hotasm-jmh.jar" "$made"
}

# What the LGPL asks for: the libraries' sources, and hotasm's own to link with them again.
make_sources() {
    local name=hotasm-$VERSION-sources wanted
    local root=$work/$name apt=$work/apt
    made=$output/$name.tar
    [[ ! -d $root ]] || return 0
    mapfile -t wanted < <(origins "${builds[@]}" | awk '$3 ~ /GPL/ { print $1 "=" $2 }')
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
    "${TAR[@]}" -C "$work" -cf "$made" "$name"
}

# A folder in the layout of a Maven repository. The LGPL's sources lie beside the jar, so that they go where it goes.
make_repository() {
    local artifact=$output/maven/hotasm/hotasm-jmh file sum
    local stem=$artifact/$VERSION/hotasm-jmh-$VERSION
    rm -rf "$output/maven"
    mkdir -p "$artifact/$VERSION"
    pack_jar
    make_sources
    cp "$made" "$stem-native-sources.tar"
    cp "$work/hotasm-jmh.jar" "$stem.jar"
    cp "$build/share/hotasm/hotasm-jmh.pom" "$stem.pom"
    jar cf "$stem-sources.jar" -C plugins/jmh/src . LICENSE
    javadoc -quiet -notimestamp -Xdoclint:all,-missing --release 8 -d "$work/javadoc" -cp "$(setting JMH_CORE_JAR)" \
        plugins/jmh/src/*.java plugins/jmh/src/hotasmjmh/*.java >&2
    jar cf "$stem-javadoc.jar" -C "$work/javadoc" .
    fill_in maven-metadata.xml "TIME=$(date -ud "@$SOURCE_DATE_EPOCH" +%Y%m%d%H%M%S)" >"$artifact/maven-metadata.xml"
    for file in "$artifact/maven-metadata.xml" "$stem"*; do
        for sum in md5 sha1 sha256 sha512; do "${sum}sum" <"$file" | cut -d ' ' -f 1 >"$file.$sum"; done
    done
    made=$output/maven
}

command -v dpkg-query >/dev/null || fail "packages are made on Debian; elsewhere, use cmake --install"
(($#)) || set -- deb tarball jar sources repository
for each in "${builds[@]}"; do
    [[ -e $each/portable-origins.txt ]] || fail "$(head -1 "$each/portable/share/doc/hotasm/copyright")"
done
mkdir -p "$output"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
for kind in "$@"; do
    declare -F "make_$kind" >/dev/null || fail "\"$kind\" is not one of deb, tarball, jar, sources and repository"
    "make_$kind"
    echo "$made"
done
