#!/usr/bin/env bash
# ./dev test installs all that it needs. It runs as root, so that no test is skipped for want of it.
# shellcheck source=tests/fresh/common.sh
source /supplies/common.sh

chmod a+rx /home/plain
clone_to hotasm
# Git refuses to work in a clone of another user.
chown -R root: hotasm
hotasm/dev test "$@"
