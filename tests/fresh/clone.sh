#!/usr/bin/env bash
# From a git URL, a plain user with sudo runs the demo, then installs hotasm and no longer needs the clone, nor does the jar.
# shellcheck source=tests/fresh/common.sh
source /supplies/common.sh

install_packages sudo
echo 'plain ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/plain
clone_to hotasm
expect '^c2, level 4, Matrix::sumColumn' hotasm/dev demo
as_plain cmake --install hotasm/build --prefix /home/plain/.local >/dev/null
as_plain cp hotasm/build/share/hotasm/hotasm-jmh.jar .
rm -r hotasm
expect '^c2, level 4, Matrix::sum' java -jar hotasm-jmh.jar run -- java -cp /supplies Matrix
check_installation /home/plain/.local/bin/hotasm
check_hsdis
