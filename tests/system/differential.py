"""Runs a command with and without hotasm, each time in the same fresh folders, and tells all that can be seen of it."""
import hashlib
import os
import re
import shutil
import stat
import subprocess
from dataclasses import dataclass, field
from fnmatch import fnmatch

from harness import AS_PLAIN_USER, SANITIZER_STATUS

FOLDERS = ["work", "home", "tmp"]
MODES = {
    "perf": ["record", "--sampler", "perf"],
    "timer": ["record", "--sampler", "timer"],
    "stacks": ["record", "--sampler", "perf", "-g"],
    "stat": ["stat"],
}


@dataclass
class Case:
    """
    `command` is a shell script, or the words of a command that hotasm starts itself. In either, {NAME} stands for a
    program of odd_programs.py, and {jdkN} for a JDK's home.
    """

    name: str
    command: str | list[str]
    status: int = 0  # A plain run must end so, which shows that the case does what it is meant to.
    files: dict[str, str] = field(default_factory=dict)
    needs: str = ""  # The case is skipped without these programs.
    varying: tuple[str, ...] = ()  # Files that match these differ between plain runs, so only their names count.
    quick: tuple[str, ...] = ()  # It runs in these modes without --all.
    root_only: bool = False
    terminal: bool = False
    first_process: bool = False  # The command, or hotasm, is pid 1, as the entry point of a container is.


def describe_file(path, varies):
    status = path.lstat()
    if stat.S_ISLNK(status.st_mode):
        return f"link to {os.readlink(path)}"
    has_contents = stat.S_ISREG(status.st_mode) and not varies
    return stat.filemode(status.st_mode) + (" " + hashlib.sha1(path.read_bytes()).hexdigest() if has_contents else "")


def files_left(top, varying):
    """A pattern that ends in /** hides all that is in a folder, whose names vary too."""
    paths = {str(path.relative_to(top)): path for path in sorted(top.rglob("*"))}
    return {name: describe_file(path, any(fnmatch(name, pattern) for pattern in varying))
            for name, path in paths.items()
            if not any(pattern.endswith("/**") and fnmatch(name, pattern) for pattern in varying)}


def fresh_folders(top, case):
    shutil.rmtree(top, ignore_errors=True)
    for name in FOLDERS:
        (top / name).mkdir(parents=True)
        (top / name).chmod(0o777)
    for name, text in case.files.items():
        (top / "work" / name).write_text(text)


def run_on_terminal(command, **options):
    """Standard input is the controlling terminal. The outputs stay pipes, so that they can be told apart."""
    ours, theirs = os.openpty()
    try:
        return subprocess.run(["setsid", "--ctty", *command], stdin=theirs, **options)
    finally:
        os.close(ours)
        os.close(theirs)


def observe(lab, case, command, mode=None, as_plain_user=False):
    """`mode` is a key of MODES, or None for a plain run."""
    top, result_file = lab.folder / "case", lab.folder / "result"
    fresh_folders(top, case)
    profiler = [lab.binary, *MODES[mode], "-o", result_file, "--"] if mode else []
    # A shell's background job, which these tests may be, ignores SIGINT.
    start = ["env", "--default-signal", "prlimit", "--core=0", *(AS_PLAIN_USER if as_plain_user else [])]
    container = ["unshare", "--pid", "--fork", "--kill-child", "--mount-proc"] if case.first_process else []
    words = [*start, *container, *profiler, *command]
    environment = {"RUSTUP_HOME": os.environ.get("RUSTUP_HOME", os.path.expanduser("~/.rustup")),
                   "PATH": os.environ["PATH"] + ":/usr/sbin", "LANG": "C.UTF-8", "HOME": str(top / "home"),
                   "TMPDIR": str(top / "tmp"), "ASAN_OPTIONS": f"exitcode={SANITIZER_STATUS}"}
    options = {"cwd": top / "work", "env": environment, "capture_output": True, "timeout": 300}
    words = [str(word) for word in words]
    run = (run_on_terminal(words, **options) if case.terminal
           else subprocess.run(words, input=b"first line\nsecond line\n", start_new_session=True, **options))
    errors = run.stderr.decode(errors="replace")
    if mode:
        assert result_file.exists(), f"hotasm did not run it: {errors}"
        errors = re.sub(r"(hotasm: .*\n)+\Z", "", errors)
    return {"status": run.returncode, "output": run.stdout.decode(errors="replace"), "errors": errors,
            "files": files_left(top, case.varying)}
