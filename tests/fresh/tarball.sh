#!/usr/bin/env bash
# The tarball needs only glibc, works anywhere, and its hsdis plug-in outlives it.
# shellcheck source=tests/fresh/common.sh
source /supplies/common.sh

install_packages default-jre-headless
as_plain mkdir "moved here"
as_plain tar -xf /supplies/hotasm-*-linux-*.tar.gz -C "moved here" --strip-components=1
check_installation "$PWD/moved here/bin/hotasm"
rm -r "moved here"
check_hsdis
