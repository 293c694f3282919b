# What the checks share. They run as root inside a minimal Debian, from scripts/fresh.sh.
# shellcheck shell=bash
set -euo pipefail
export DEBIAN_FRONTEND=noninteractive

id -u plain &>/dev/null || useradd --create-home plain
cd /home/plain
apt-get update -qq

install_packages() {
    apt-get install -qq -y --no-install-recommends "$@" >/dev/null
}

as_plain() {
    setpriv --reuid=plain --regid=plain --clear-groups env HOME=/home/plain "$@"
}

# expect PATTERN COMMAND...: as the plain user, the command succeeds and prints a line that matches.
expect() {
    local output
    if ! output=$(as_plain "${@:2}" 2>&1) || ! grep -Em 1 -- "$1" <<<"$output"; then
        printf '%s\n' "$output" "expected success and \"$1\" from: ${*:2}" >&2
        exit 1
    fi
}

# Git goes again, so that it cannot hide a package that ./dev lacks.
clone_to() {
    install_packages git
    rm -rf "$1"
    chown -R plain /supplies/hotasm.git
    as_plain git clone -q file:///supplies/hotasm.git "$1"
    apt-get purge -qq -y --autoremove git >/dev/null
}

# check_installation HOTASM
check_installation() {
    local java=(java -cp /supplies)
    expect '^c2, level 4, Matrix::sum' "$1" run -- "${java[@]}" Matrix
    expect '[0-9]% .*\+0x[0-9a-f]+ +[a-z]+ .*%[re]' "$1" report
    expect '^<!DOCTYPE html|^<!doctype html' "$1" report --format html
    expect '^c2, level 4, Matrix::sum' "$1" run --sampler timer -- "${java[@]}" Matrix
    expect 'mono:gc.begin' "$1" trace --list "$(as_plain "$1" hsdis --dir)/libmono-profiler-hotasm.so"
    expect 'share/hotasm/hotasm-jmh.jar$' "$1" doctor
    expect '^ok +java notes' "$1" doctor --self-test
    "$1" hsdis --install java
}

# The plug-in that check_installation put into the JDK.
check_hsdis() {
    expect '0x[0-9a-f]+:[[:space:]]+ret' java -cp /supplies -XX:+UnlockDiagnosticVMOptions \
        -XX:CompileCommand=print,Matrix::sumColumn Matrix
}
