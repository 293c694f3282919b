#!/usr/bin/env bash
# The .deb brings what it needs, and leaves nothing behind.
# shellcheck source=tests/fresh/common.sh
source /supplies/common.sh

install_packages default-jre-headless /supplies/hotasm_*.deb
check_installation hotasm
check_hsdis
apt-get purge -qq -y hotasm >/dev/null
[[ -z $(find /usr -iname '*hotasm*') ]]
