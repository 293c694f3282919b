# Installs what a ./dev command needs.
# shellcheck shell=bash

need_packages() {
    if ! command -v dpkg-query >/dev/null || ! command -v apt-get >/dev/null; then
        echo "dev: this is not Debian, so install its equivalents of these yourself: $*" >&2
        return
    fi
    local package missing=() as_root=()
    for package in "$@"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    if ((EUID != 0)); then
        command -v sudo >/dev/null || fail "as root, run: apt-get install ${missing[*]}"
        as_root=(sudo)
    fi
    echo "dev: installing ${missing[*]}" >&2
    "${as_root[@]}" apt-get update -qq >&2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null
}

# need_conda FOLDER PACKAGE...: the tests skip what could not be had, and say so.
need_conda() {
    local folder=$CACHE/$1
    shift
    [[ -e $folder/.complete ]] && return
    if ! command -v micromamba >/dev/null; then
        echo "dev: no micromamba on PATH, so the tests with $* will be skipped" >&2
        return
    fi
    echo "dev: installing $* from conda-forge into $folder" >&2
    rm -rf "$folder"
    micromamba create -q -y -p "$folder" -c conda-forge "$@" >/dev/null
    touch "$folder/.complete"
}

need_jdks() {
    local version
    for version in "${JDK_VERSIONS[@]}"; do
        compgen -G "/usr/lib/jvm/*-$version-*/bin/javac" >/dev/null || need_conda "jdk-$version" "openjdk=$version"
    done
}

jar_path() {
    local name=${1#*:}
    echo "$CACHE/jars/${name/:/-}.jar"
}

# need_jars GROUP:NAME:VERSION...
need_jars() {
    local artifact
    for artifact in "$@"; do
        [[ -e $(jar_path "$artifact") ]] && continue
        echo "dev: fetching $artifact from Maven Central" >&2
        mvn -q -B dependency:copy "-Dartifact=$artifact" "-DoutputDirectory=$CACHE/jars" >&2 || return
    done
}
