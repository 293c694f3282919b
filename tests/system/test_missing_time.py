"""CPU time that has no samples, or was not counted, is told with its amount and its cause."""
import json
import os
import re
import shutil
import signal
import struct
import subprocess
import time

import pytest

from harness import AS_PLAIN_USER, CPU_CLOCK, needs_root, once, wait_until
from jobs import TRACE, wait_for_rounds, wait_in_system_call

both_commands = pytest.mark.parametrize("command", ["run", "stat"])
UNITS = {"s": 1000, "ms": 1, "us": 0.001}
SETUID = "setuid or setgid"
MARK = 'python3 -c "import time; print(\'{} w\', time.monotonic_ns())" >> $HOTASM_MARKS'


@pytest.fixture
def programs(lab):
    """Leaves "plain" and, for root, copies of it that perf events may not follow."""
    plain = lab.cc("burner.c", output="plain")
    if os.geteuid() == 0:
        for name, mode in [("setuid", 0o4755), ("setgid", 0o2755), ("unreadable", 0o711), ("capable", 0o755)]:
            os.chown(shutil.copy(plain, lab.folder / name), 65533, 65533)
            (lab.folder / name).chmod(mode)
        # This is CAP_NET_BIND_SERVICE, permitted and effective.
        os.setxattr(lab.folder / "capable", "security.capability", struct.pack("<5I", 0x2000001, 1 << 10, 0, 0, 0))


def measure(lab, command, *arguments, prefix=(), **options):
    """
    hotasm may take another user's orphan in its process group for the program's, so it must not share ctest's with the
    other suites. A shell leads the new group, as in a script.
    """
    lab.hotasm(command, *CPU_CLOCK, "--format", "json", "-o", "out", *arguments,
               prefix=["sh", "-c", '"$@"; exit', "sh", *prefix], start_new_session=True, **options)
    return json.loads((lab.folder / "out").read_text())


def complaint(result):
    return " ".join(found["message"] for found in result["diagnostics"] if found["code"] == "unsampled-time")


def milliseconds_in(message, name):
    amount = re.search(rf'About ([\d.]+) (\w+) was in "{name}"', message)
    assert amount, message
    return float(amount[1]) * UNITS[amount[2]]


@needs_root
@both_commands
@pytest.mark.parametrize("name, prefix", [("setuid", []), *[pytest.param(name, AS_PLAIN_USER, marks=once) for name in
                                                            ("setuid", "setgid", "unreadable", "capable")]])
def test_privileged_program_is_named_with_its_time(lab, programs, command, name, prefix):
    result = measure(lab, command, "--", "sh", "-c", f"./plain 100; ./{name} 400", prefix=prefix)
    assert 300 < milliseconds_in(complaint(result), name) < 500 and SETUID in complaint(result)
    assert (result.get("unsampled_kernel_share") or 0) < 0.3


@needs_root
@both_commands
@pytest.mark.parametrize("script", ["(./setuid 400 &) | cat", "for i in $(seq 80); do ./setuid 5; done",
                                    "exec ./setuid 400"], ids=["orphan", "short", "root"])
def test_privileged_time_is_found_wherever_it_is(lab, programs, command, script):
    message = complaint(measure(lab, command, "--", "sh", "-c", script))
    assert 200 < milliseconds_in(message, "setuid") < 700


@needs_root
@both_commands
@once
def test_only_the_time_between_delay_and_duration_is_held_against_the_samples(lab, programs, command):
    def complaint_after(wait, *options):
        hotasm = lab.start(command, *CPU_CLOCK, *options, "--format", "json", "-o", "out", "--", "sh", "-c",
                           "echo started; read line; ./setuid 300", stdin=subprocess.PIPE)
        assert hotasm.stdout.readline() == "started\n"
        wait(hotasm.pid)
        hotasm.communicate("\n")
        return complaint(json.loads((lab.folder / "out").read_text()))

    def wait_out_delay(pid):
        time.sleep(0.2)
        wait_for_rounds(pid, 2)
    assert complaint_after(lambda pid: wait_in_system_call(pid, "waitid"), "--duration", "100ms") == ""
    assert 200 < milliseconds_in(complaint_after(wait_out_delay, "--delay", "200ms"), "setuid") < 400


@needs_root
@once
def test_time_that_is_little_in_the_run_is_told_for_the_window_that_it_fills(lab, programs):
    script = f"./plain 2600; {MARK.format('begin')}; ./setuid 120; {MARK.format('end')}"
    report = lab.profile("sh", "-c", script, report=["--window", "w"], env={"PATH": "/usr/bin:/bin"})
    assert "whole run's" in complaint(report) and milliseconds_in(complaint(report), "setuid") > 60


@needs_root
def test_merged_recordings_add_their_missing_time(lab, programs):
    for name in "ab":
        lab.hotasm("record", *CPU_CLOCK, "-o", name, "--", "sh", "-c", "./plain 50; ./setuid 200")
    assert 300 < milliseconds_in(complaint(lab.report("a", "b")), "setuid") < 500


def test_static_orphan_under_the_timer_sampler_is_named(lab, programs):
    lab.cc("burner.c", "-static", output="static")
    result = measure(lab, "run", "--sampler", "timer", "--", "sh", "-c", "./plain 100; (./static 400 &) | cat")
    assert 250 < milliseconds_in(complaint(result), "static") < 450 and "-F" not in complaint(result)


@once
def test_child_that_nobody_waits_for_is_counted(lab, programs):
    lab.cc("burner.c", "-static", output="static")
    script = ("import os, signal; signal.signal(signal.SIGCHLD, signal.SIG_IGN); "
              "os.popen('exec ./static 400').buffer.read(); os._exit(0)")
    result = measure(lab, "run", "--sampler", "timer", "--", "/usr/bin/python3", "-c", script)
    assert 250 < milliseconds_in(complaint(result), "static") < 450


@pytest.mark.parametrize("prefix", [[], AS_PLAIN_USER], ids=["as-is", "plain-user"])
def test_short_processes_are_not_taken_for_the_kernel_or_for_privileged_ones(lab, programs, prefix):
    result = measure(lab, "run", "-F", 20, "--", "sh", "-c", "for i in $(seq 60); do ./plain 8; done", prefix=prefix)
    assert "raise -F" in complaint(result) and SETUID not in complaint(result)


@both_commands
def test_work_that_goes_on_after_the_program_has_ended_is_told(lab, programs, command):
    def leave_behind(program):
        script = f"{program} >/dev/null 2>&1 & echo $! > pid"
        try:
            return complaint(measure(lab, command, "--", "sh", "-c", script))
        finally:
            os.kill(int((lab.folder / "pid").read_text()), signal.SIGKILL)
    assert '"plain" went on working' in leave_behind("./plain 60000")
    assert leave_behind("sleep 60") == ""


@both_commands
def test_attach_tells_of_busy_children_that_were_there_before(lab, programs, spawn, command):
    parent = spawn("sh", "-c", "./plain 60000 >/dev/null 2>&1 & echo $!; read line")
    child = int(parent.stdout.readline())
    try:
        wait_until(lambda: os.readlink(f"/proc/{child}/exe").endswith("plain"))
        message = complaint(measure(lab, command, "-p", parent.pid, "--duration", "1s"))
    finally:
        os.kill(child, signal.SIGKILL)
    assert '"plain"' in message and f"-p {child}" in message


@needs_root
@both_commands
@once
def test_attach_tells_of_a_privileged_program_that_starts_later(lab, programs, spawn, command):
    # This shell is there before the work and after it, so the amount does not depend on when hotasm looks.
    (lab.folder / "shell").mkdir()
    shell = shutil.copy("/bin/sh", lab.folder / "shell/setuid")
    os.chown(shell, 65533, 65533)
    os.chmod(shell, 0o4755)
    parent = spawn("sh", "-c", f"read line; {shell} -pc 'echo up; read line; ./setuid 400; echo done; read line'; true")
    hotasm = lab.start(command, *CPU_CLOCK, "--format", "json", "-o", "out", "-p", parent.pid)
    for awaited in "up\n", "done\n":
        wait_for_rounds(hotasm.pid, 10)
        print(file=parent.stdin, flush=True)
        assert awaited in iter(parent.stdout.readline, "")
    hotasm.terminate()
    hotasm.communicate()
    assert 250 < milliseconds_in(complaint(json.loads((lab.folder / "out").read_text())), "setuid") < 500


@both_commands
@pytest.mark.parametrize("prefix", [[], AS_PLAIN_USER], ids=["as-is", "plain-user"])
@once
def test_ordinary_family_is_accused_of_nothing(lab, programs, command, prefix):
    script = "./plain 150 & (./plain 150 &) | cat; sh -c './plain 150; true'; wait"
    assert "was in" not in complaint(measure(lab, command, "--", "sh", "-c", script, prefix=prefix))


@needs_root
def test_trace_tells_of_a_program_that_it_cannot_follow(lab, programs):
    assert SETUID in lab.hotasm(*TRACE, "--", "sh", "-c", "./setuid 1; true").stderr
    assert SETUID not in lab.hotasm(*TRACE, "--", "sh", "-c", "./plain 1; true").stderr
