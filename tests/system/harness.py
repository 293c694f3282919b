"""Runs the real hotasm on real programs, and checks what must hold for every report."""
import contextlib
import fcntl
import functools
import glob
import hashlib
import json
import math
import os
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("HOTASM_BUILD", ROOT / "build"))
BUILT = ROOT / "build/test-programs"
SAMPLES = ROOT.parent / "shared" / "samples"
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "hotasm"
SANITIZED = os.environ.get("HOTASM_SANITIZED") == "1"
ALL_TESTS = bool(os.environ.get("HOTASM_TEST_ALL"))
IS_ROOT = os.geteuid() == 0
JDK_VERSIONS = [8, 11, 17, 21, 25]
AS_PLAIN_USER = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"] if IS_ROOT else []
# These flags compile Busy::alpha before the program says "ready", and keep it from being compiled anew into its caller.
STEADY_BUSY = ["-Xbatch", "-XX:CompileCommand=quiet", "-XX:CompileCommand=dontinline,Busy::alpha"]
# Sample this at high rates. The interrupts of a hardware counter can make the kernel lower its limit on all rates.
CPU_CLOCK = ["-e", "cpu-clock"]
RATE_LIMIT = Path("/proc/sys/kernel/perf_event_max_sample_rate")
# Two seconds at 6997 Hz give every share to within about two points. hotasm refuses a rate above the kernel's limit.
FAST_RATE = ["-F", min(6997, int(RATE_LIMIT.read_text())) if RATE_LIMIT.exists() else 6997]
# A sanitizer would exit with 1, which a test could take for an error that hotasm itself reports.
SANITIZER_STATUS = 99

# Chance alone takes a share this many standard errors from its truth about once in 150,000 times.
STANDARD_ERRORS = 4.5
# The truth itself is uncertain by this many points, since it includes the time that it takes to read the clock.
TRUTH_UNCERTAINTY = 0.25
# A thread's CPU clock runs on while the kernel works in its time, and may while a VM's host pauses it. That time is in
# the truth, and not in the program's code. Up to this many nanoseconds of it are allowed for.
UNSAMPLED_LIMIT = 100_000_000


def as_stranger(number):
    """A user that no other test has, whose locked memory is only what perf events grant to everyone."""
    user = ["setpriv", f"--reuid={54320 + number}", "--regid=65534", "--clear-groups"] if IS_ROOT else []
    return ["prlimit", "--memlock=0", *user]


needs_root = pytest.mark.skipif(not IS_ROOT, reason="needs root")
once = pytest.mark.once
one_case_again = pytest.mark.one_case_again
one_browser = pytest.mark.one_browser
slow = pytest.mark.slow


def find_jdk(version):
    """Returns the home of a JDK, or None."""
    homes = glob.glob(f"/usr/lib/jvm/*-{version}-*") + [CACHE / f"jdk-{version}/lib/jvm", CACHE / f"jdk-{version}"]
    return next((home for home in map(Path, homes) if (home / "bin/javac").exists()), None)


def jdk(version):
    """The home of a JDK; skips the test if there is none."""
    return find_jdk(version) or pytest.skip(f"JDK {version} is not installed")


def source(name):
    """A file of tests/workloads or tests/programs."""
    workload = ROOT / "tests/workloads" / name
    return workload if workload.exists() else ROOT / "tests/programs" / name


def line_of(name, text):
    return next(number for number, line in enumerate(source(name).read_text().splitlines(), 1) if text in line)


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return result


def end_processes_in(folder):
    """Ends what a test has left running in its own folder, which could otherwise write there while it is removed."""
    def none_is_left():
        found = False
        for process in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if (process / "cwd").readlink().is_relative_to(folder) and int(process.name) != os.getpid():
                    os.kill(int(process.name), signal.SIGKILL)
                    found = True
        return not found
    wait_until(none_is_left)


def check_call(*command, **options):
    result = subprocess.run([str(word) for word in command], capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@functools.cache
def state_of_sources():
    folders = ROOT / "tests/programs", ROOT / "tests/workloads", ROOT / "include"
    return sorted((str(path), path.stat().st_mtime_ns) for folder in folders for path in folder.rglob("*"))


def build_once(product, *command):
    """
    Makes a file or a folder by a command in which {} stands for it, and which reads only the test programs. All suites
    of both stages share what is built, and each gets a copy of its own.
    """
    words = [str(word) for word in command]
    tool = os.stat(shutil.which(words[0]) or words[0])
    folder = BUILT / hashlib.sha1(repr((words, tool.st_mtime_ns, state_of_sources())).encode()).hexdigest()
    folder.mkdir(parents=True, exist_ok=True)
    with open(folder / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "done").exists():
            check_call(*(word.replace("{}", str(folder / "product")) for word in words))
            (folder / "done").touch()
    if (folder / "product").is_dir():
        return shutil.copytree(folder / "product", product)
    # As a linker does, this leaves alone a program that is running from the same path.
    product.unlink(missing_ok=True)
    return shutil.copy(folder / "product", product)


def compile_c(name, program, *flags, compiler="gcc"):
    command = [compiler, "-O2", "-g", "-pthread", f"-I{ROOT}/include", source(name), *flags, "-o"]
    # Such flags name other files, which are read or written too.
    if Path(name).is_absolute() or any(re.search(r"/|^[^-]|split|save-temps", str(flag)) for flag in flags):
        check_call(*command, program)
    else:
        build_once(program, *command, "{}")
    return program


class Report(dict):
    """A JSON report. `output` and `errors` hold what the run printed."""

    output = errors = ""

    @property
    def total(self):
        return self["events"][0]["samples"]

    def weight(self, table="methods", event=0, **fields):
        rows = [row for row in self[table] if all(row[key] == value for key, value in fields.items())]
        return sum(row["weight"][event] for row in rows)

    def share(self, table="methods", event=0, **fields):
        """In percent."""
        return 100 * self.weight(table, event, **fields) / self["events"][event]["weight"]

    def diagnostic(self, code):
        return " ".join(found["message"] for found in self["diagnostics"] if found["code"] == code)

    def regions(self, method):
        return [region for region in self["regions"] if region["method"] == method]

    def instructions(self, method):
        return [instruction for region in self.regions(method) for instruction in region["instructions"]]

    def mnemonics(self, method):
        return {instruction["text"].split(" ")[0] for instruction in self.instructions(method)}

    def call_targets(self, method):
        return {note["text"] for each in self.instructions(method) for note in each["notes"] if note["kind"] == "call"}

    def truth(self):
        """The program's own "truth NAME NANOSECONDS" lines."""
        lines = [line.split() for line in self.output.splitlines()]
        return {line[1]: int(line[2]) for line in lines if line[:1] == ["truth"]}

    def truth_errors(self, table="methods"):
        """By name: how many points its share, among the names with a truth, is from that truth."""
        truth = self.truth()
        found = {name: self.weight(table, name=name) for name in truth}
        assert sum(found.values()), self[table][:5]
        return {name: 100 * (found[name] / sum(found.values()) - truth[name] / sum(truth.values())) for name in truth}

    def unsampled_time(self):
        """
        Returns the part of the truth that has no samples in user code. Misnamed and unnamed samples are no part of it.
        A runtime's own time is not in the truth, so it must not make up for a pause.
        """
        event = self["events"][0]
        if event["name"] != "cpu-clock":
            return 0
        sampled = event["weight"] - self.weight("time", kind="runtime") - self.weight("time", kind="kernel")
        return min(max(sum(self.truth().values()) - sampled, 0), UNSAMPLED_LIMIT)

    def assert_matches_truth(self, table="methods", at_most=math.inf):
        """
        Each share must be as near to its truth as that many independent samples would be, and within `at_most` points.
        A periodic sampler does better than chance on a few long blocks of work, since it errs only at their ends.
        A pause may have fallen in any one name, so each share may be off by that much more.
        """
        truth = self.truth()
        count = sum(row["samples"][0] for row in self[table] if row["name"] in truth)
        unsampled = 100 * self.unsampled_time() / sum(truth.values())
        for name, error in self.truth_errors(table).items():
            share = truth[name] / sum(truth.values())
            by_chance = 100 * STANDARD_ERRORS * math.sqrt(share * (1 - share) / count) + TRUTH_UNCERTAINTY
            tolerance = min(by_chance, at_most)
            assert tolerance < 100 * share, f"{count} samples are too few to notice if {name} had none"
            assert abs(error) <= tolerance + unsampled, (
                f"{name} is {error:+.2f} points from its true share; {count} of {self.total} samples allow "
                f"{tolerance:.2f}, and unsampled time {unsampled:.2f}")

    def assert_adds_up(self):
        for index, event in enumerate(self["events"]):
            for table in ("sources", "methods", "compilations", "innermost", "lines", "time"):
                for field in ("samples", "weight"):
                    assert sum(row[field][index] for row in self[table]) == event[field], table
            for row in self["time"]:
                if row["parts"]:
                    assert sum(part["weight"][index] for part in row["parts"]) == row["weight"][index], row["kind"]
            for region in self["regions"]:
                for field in ("samples", "blamed"):
                    assert sum(each[field][index] for each in region["instructions"]) == region["samples"][index]


class Lab:
    """A folder that any user may write to, with an installed hotasm to run in it."""

    def __init__(self, folder, installation):
        self.folder = folder
        self.installation = installation
        self.binary = installation / "bin/hotasm"
        self.temporary = folder / "tmp"
        self.temporary.mkdir()
        self.temporary.chmod(0o1777)

    def environment(self, **settings):
        unwanted = ("JAVA_TOOL_OPTIONS", "LC_ALL", "LC_CTYPE", "NO_COLOR")
        inherited = {key: value for key, value in os.environ.items() if key not in unwanted}
        environment = {**inherited, "LANG": "C.UTF-8", "TMPDIR": str(self.temporary), **settings}
        for name in ("ASAN_OPTIONS", "UBSAN_OPTIONS", "LSAN_OPTIONS"):
            environment[name] = f"{environment.get(name, '')}:exitcode={SANITIZER_STATUS}".lstrip(":")
        return environment

    def start(self, *arguments, prefix=(), env=None, **options):
        options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        return subprocess.Popen([str(word) for word in (*prefix, self.binary, *arguments)], cwd=self.folder,
                                env=self.environment(**(env or {})), text=True, errors="replace", **options)

    def hotasm(self, *arguments, status=0, timeout=300, **options):
        """`prefix` is a command to run hotasm under, such as AS_PLAIN_USER."""
        process = self.start(*arguments, **options)
        try:
            output, errors = process.communicate(timeout=timeout)
        finally:
            process.kill()
        assert process.returncode == status, f"{output}\n{errors}"
        return subprocess.CompletedProcess(process.args, status, output, errors)

    def report(self, *arguments, **options):
        report = Report(json.loads(self.hotasm("report", "--format", "json", *arguments, **options).stdout))
        report.assert_adds_up()
        return report

    def profile(self, *command, record=(), report=(), default_event=False, **options):
        """
        Records a command and returns its report. Weights are CPU time, unless `record` names other events or
        `default_event` leaves the choice to hotasm.
        """
        event = [] if default_event or "-e" in record else CPU_CLOCK
        run = self.hotasm("record", *event, *record, "--", *command, **options)
        result = self.report(*report)
        result.output, result.errors = run.stdout, run.stderr
        return result

    def cc(self, name, *flags, compiler="gcc", output=None):
        """Compiles a test program, and returns its path."""
        return compile_c(name, self.folder / (output or Path(name).stem), *flags, compiler=compiler)

    def wait_for_samples(self, count=200):
        """Reads the recording while it is being written, until it has this many."""
        def enough():
            output = self.start("report", "--format", "json").communicate()[0]
            return output and Report(json.loads(output)).total >= count and Report(json.loads(output))
        return wait_until(enough)

    def refusing_perf(self):
        """A prefix that refuses perf_event_open, as a container does."""
        return [self.cc("refuse_perf.c")]

    def leftovers(self):
        return sorted(path.name for path in [*self.temporary.iterdir(), *self.folder.glob(".hotasm-*")])


def install(folder):
    """Copies the build to where any user can run it, which also shows that it works when moved."""
    for part in ("bin", "lib", "share"):
        if (BUILD / part).exists():
            shutil.copytree(BUILD / part, folder / part, symlinks=True)
    return folder
