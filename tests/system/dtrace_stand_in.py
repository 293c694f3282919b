"""Puts tests/programs/fake_dtrace.c on PATH as dtrace, and a script as sudo."""
import os
from pathlib import Path

from harness import check_call, source

DTRACE = ["--sampler", "dtrace"]

# It gives no privilege, but behaves as sudo does: -n never prompts, and -v prompts on the terminal and remembers.
SUDO = """#!/bin/sh
echo "$1 $2" >> sudo.log
if [ "$1" = -v ]; then
    printf %s "$3" > /dev/tty && read -r password < /dev/tty && [ "$password" = secret ] && rm -f wants-password
    exit
fi
[ -e wants-password ] && echo "sudo: a password is required" >&2 && exit 1
shift
SUDO_USER=nobody exec "$@"
"""


def stand_in(shared_folder, lab, fault=""):
    """The environment in which hotasm finds them."""
    folder = shared_folder / "dtrace-bin"
    if not folder.exists():
        folder.mkdir()
        check_call("gcc", "-O2", source("fake_dtrace.c"), "-o", folder / "dtrace")
        (folder / "sudo").write_text(SUDO)
        (folder / "sudo").chmod(0o755)
    return {"PATH": f"{folder}:{os.environ['PATH']}", "DTRACE_FAULT": fault,
            "DTRACE_PID_FILE": str(lab.folder / "dtrace.pid")}


def dtrace_pid(lab):
    path = lab.folder / "dtrace.pid"
    return int(path.exists() and path.read_text() or 0)


def is_running(pid):
    try:
        return ") Z " not in Path(f"/proc/{pid}/stat").read_text()
    except (FileNotFoundError, ProcessLookupError):
        return False
