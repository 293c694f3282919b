"""What the tests of signals, job control and held resources share."""
import os
import pty
import re
import select
import signal
import subprocess
import time
from pathlib import Path

import pytest

from harness import needs_root, wait_until

TRACE = ["trace", "--probe", "python:gc-start", "--library", "/usr/bin/python3"]
# Each command that runs a program, with its own output in a file.
COMMANDS = {"record": ["record", "-o", "out"], "run": ["run", "-o", "out"], "stat": ["stat", "-o", "out"],
            "trace": [*TRACE, "-o", "out"]}
every_command = pytest.mark.parametrize(
    "command", [pytest.param(words, id=name, marks=[needs_root] if name == "trace" else [])
                for name, words in COMMANDS.items()])
DEFAULT_SIGNALS = ["env", "--default-signal"]
SYSTEM_CALLS = {"x86_64": {"poll": 7, "waitid": 247}, "aarch64": {"poll": 73, "waitid": 95}}


def is_stopped(pid):
    return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].startswith("T")


def wait_in_system_call(pid, name):
    """Waits until the main thread sleeps in poll, as hotasm's does only while it measures, or in waitid."""
    number = SYSTEM_CALLS[os.uname().machine][name]
    wait_until(lambda: Path(f"/proc/{pid}/syscall").read_text().split()[0] == str(number))


def wait_for_rounds(pid, count):
    """Waits until hotasm has gone round its loop so often. A round takes 50 ms unless something wakes it."""
    def sleeps():
        return int(re.search(r"\nvoluntary_ctxt_switches:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1])
    for _ in range(count):
        wait_in_system_call(pid, "poll")
        before = sleeps()
        wait_until(lambda: sleeps() > before)
    wait_in_system_call(pid, "poll")


class Terminal:
    """An interactive bash on a pseudo-terminal, with hotasm on its PATH."""

    def __init__(self, lab):
        self.fd, theirs = pty.openpty()
        settings = {"PS1": "outer> ", "TERM": "xterm", "HISTFILE": "", "PATH": f"{lab.binary.parent}:/usr/bin:/bin"}
        self.shell = subprocess.Popen(["setsid", "--ctty", *DEFAULT_SIGNALS, "bash", "--norc", "--noediting"],
                                      cwd=lab.folder, env=lab.environment(**settings), stdin=theirs, stdout=theirs,
                                      stderr=theirs)
        os.close(theirs)
        self.unread = b""
        self.expect("outer> ")

    def type(self, text):
        os.write(self.fd, text.encode())

    def expect(self, pattern):
        """Returns all that was shown up to the end of the match."""
        deadline = time.monotonic() + 60
        while not (match := re.search(pattern.encode(), self.unread)):
            assert select.select([self.fd], [], [], max(deadline - time.monotonic(), 0))[0], (pattern, self.unread)
            self.unread += os.read(self.fd, 65536)
        shown, self.unread = self.unread[:match.end()], self.unread[match.end():]
        return shown.decode(errors="replace")

    def close(self):
        self.shell.send_signal(signal.SIGHUP)
        os.close(self.fd)
        self.shell.wait()
