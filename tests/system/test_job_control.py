"""Signals, stops and the terminal reach a program under hotasm as they do without it."""
import ctypes
import os
import re
import select
import signal
import subprocess
from pathlib import Path

import pytest

from harness import once, wait_until
from jobs import DEFAULT_SIGNALS, Terminal, every_command, is_stopped, wait_for_rounds

CATCHABLE = sorted(signal.valid_signals() - {signal.SIGKILL, signal.SIGSTOP})


@pytest.fixture
def terminal(lab):
    opened = Terminal(lab)
    yield opened
    opened.close()


def start_catcher(lab, command, **options):
    hotasm = lab.start(*command, "--", lab.cc("catcher.c"), stdin=subprocess.PIPE, **options)
    return hotasm, int(hotasm.stdout.readline().split()[1])


@every_command
def test_every_signal_is_passed_on_once_and_none_ends_hotasm(lab, command):
    hotasm, _ = start_catcher(lab, command)
    for number in CATCHABLE:
        os.kill(hotasm.pid, number)
        assert hotasm.stdout.readline() == f"{int(number)} 0\n"
    assert hotasm.communicate()[0] == "" and hotasm.returncode == 0


def test_real_time_signals_keep_their_values_and_their_order(lab):
    hotasm, _ = start_catcher(lab, ["record"])
    number = int(signal.SIGRTMIN) + 2
    for value in range(1, 501):
        assert ctypes.CDLL(None).sigqueue(hotasm.pid, number, ctypes.c_void_p(value)) == 0
    assert [hotasm.stdout.readline() for _ in range(500)] == [f"{number} {value}\n" for value in range(1, 501)]
    assert hotasm.communicate()[0] == ""


def test_signal_that_a_child_sends_to_its_group_arrives_once(lab):
    sender = "trap '' RTMIN; read go < fifo; kill -s RTMIN 0; read go < fifo"
    os.mkfifo(lab.folder / "fifo")
    with open(lab.folder / "fifo", "r+b", buffering=0) as fifo:
        hotasm = lab.start("record", "--", "bash", "-c", f"({sender}) & exec {lab.cc('catcher.c')}",
                           stdin=subprocess.PIPE, start_new_session=True)
        hotasm.stdout.readline()
        fifo.write(b"\n")
        assert hotasm.stdout.readline() == f"{int(signal.SIGRTMIN)} 0\n"
        # A second copy would come before this one.
        hotasm.send_signal(signal.SIGRTMAX)
        assert hotasm.stdout.readline() == f"{int(signal.SIGRTMAX)} 0\n"
        fifo.write(b"\n")
        hotasm.communicate()


@every_command
def test_signal_that_an_outsider_sends_to_the_group_arrives_once(lab, command):
    hotasm, _ = start_catcher(lab, command, start_new_session=True, prefix=DEFAULT_SIGNALS)
    for number in signal.SIGINT, signal.SIGTERM, signal.SIGRTMIN:
        for send in os.killpg, os.kill:
            send(hotasm.pid, number)
            assert hotasm.stdout.readline() == f"{int(number)} 0\n"
            # A second copy would come before this one.
            hotasm.send_signal(signal.SIGRTMAX)
            assert hotasm.stdout.readline() == f"{int(signal.SIGRTMAX)} 0\n"
    assert hotasm.communicate()[0] == ""


def test_signal_witness_does_not_outlive_a_killed_hotasm(lab):
    hotasm, program = start_catcher(lab, ["record"])
    children = "".join(path.read_text() for path in Path(f"/proc/{hotasm.pid}/task").glob("*/children"))
    witness, = set(map(int, children.split())) - {program}
    ending = os.pidfd_open(witness)
    hotasm.kill()
    assert select.select([ending], [], [], 60)[0]
    os.close(ending)
    hotasm.communicate()


# The trap is set after the fork. A child of bash that is killed before its exec would run it too, and hit the next run.
@pytest.mark.parametrize("script", ["sleep 99 & trap 'trap \"\" TERM; kill 0' EXIT; echo ran",
                                    "trap '' TERM; mkfifo $$; ( (kill 0; echo ran > $$; exec sleep 1) & ); cat $$"],
                         ids=["program", "orphan"])
def test_signal_from_the_programs_own_processes_is_no_interruption(lab, script):
    arguments = ["--format", "json", "-o", "out", "--", "bash", "-c", script]
    assert lab.hotasm("stat", "-r", "3", *arguments, start_new_session=True).stdout == "ran\n" * 3
    assert "incomplete-run" not in (lab.folder / "out").read_text()
    lab.hotasm("record", *arguments[4:], start_new_session=True)
    assert "incomplete-run" not in lab.start("report", "--format", "json").communicate()[0]


@every_command
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGSEGV])
def test_hotasm_ends_by_the_programs_signal_after_its_output_and_without_a_core(lab, command, number):
    hotasm = lab.start(*command, "--", "sh", "-c", f"ulimit -c 0; kill -{int(number)} $$", stdout=subprocess.DEVNULL,
                       stderr=subprocess.DEVNULL,
                       prefix=["sh", "-c", 'ulimit -c $(ulimit -Hc); exec "$@"', "sh", *DEFAULT_SIGNALS])
    end = os.waitid(os.P_PID, hotasm.pid, os.WEXITED | os.WNOWAIT)
    assert (end.si_code, end.si_status, hotasm.wait()) == (os.CLD_KILLED, number, -number)
    assert (lab.folder / "out").exists() and lab.leftovers() == []


@every_command
def test_program_inherits_what_hotasm_was_given(lab, command):
    script = """
import os, resource, signal
print([line for line in open("/proc/self/status") if line.startswith(("SigIgn", "SigBlk", "Umask"))], file=open(3, "w"))
print(sorted(os.listdir("/proc/self/fd")), os.getcwd(), [resource.getrlimit(n) for n in range(16)],
      signal.alarm(0) > 900, file=open(4, "w"))
"""
    prefix = ["sh", "-c", 'umask 027; exec "$@" <&- >&- 2>&- 3>first 4>second', "sh", "perl", "-e",
              "$^F = 9; alarm 1000; close STDIN; close STDOUT; close STDERR; exec @ARGV", "env",
              "--ignore-signal=CHLD,TSTP,RTMIN,XFSZ", "--block-signal=ALRM,RTMAX", "prlimit", "--nofile=200:"]

    def seen(*arguments):
        lab.hotasm(*arguments, "/usr/bin/python3", "-c", script, prefix=prefix)
        return (lab.folder / "first").read_text(), (lab.folder / "second").read_text()
    profiled = seen(*command, "--")
    lab.binary = "env"
    assert profiled == seen() and profiled[1].endswith("True\n")


@every_command
@pytest.mark.parametrize("continued", ["hotasm", "program"])
def test_parent_sees_the_programs_stop_and_either_pid_continues_both(lab, command, continued):
    hotasm = lab.start(*command, "--", "sh", "-c", "echo $$; kill -STOP $$; echo on; exit 4")
    program = int(hotasm.stdout.readline())
    assert os.waitid(os.P_PID, hotasm.pid, os.WSTOPPED | os.WEXITED).si_status == signal.SIGSTOP
    assert is_stopped(program)
    os.kill(hotasm.pid if continued == "hotasm" else program, signal.SIGCONT)
    assert hotasm.communicate(timeout=60)[0] == "on\n" and hotasm.returncode == 4


def test_program_that_is_killed_while_stopped_does_not_leave_hotasm_stopped(lab):
    hotasm = lab.start("record", "--", "sh", "-c", "echo $$; kill -STOP $$")
    program = int(hotasm.stdout.readline())
    wait_until(lambda: is_stopped(hotasm.pid))
    os.kill(program, signal.SIGKILL)
    hotasm.communicate(timeout=60)
    assert hotasm.returncode == -signal.SIGKILL


def test_ctrl_c_ends_a_shells_loop(terminal):
    terminal.type("bash -c 'for i in 1 2; do hotasm record -- sh -c \"echo run-\\$0; exec cat\" $i; done'\n")
    terminal.expect("run-1")
    terminal.type("\x03")
    assert "run-2" not in terminal.expect("outer> ")
    terminal.type("echo status $?\n")
    terminal.expect("status 130")


# timeout moves to a process group of its own.
@pytest.mark.parametrize("wrapper", ["", "timeout 100"])
def test_ctrl_z_bg_and_fg_work_on_a_program_that_reads_the_terminal(terminal, wrapper):
    terminal.type(f"set -b; hotasm record -- {wrapper} sh -c 'echo pid-$$; exec sed -u s/^/got-/'\none\n")
    reader = re.search(r"pid-(\d+)", terminal.expect("got-one"))[1]
    terminal.type("\x1a")
    terminal.expect(r"Stopped(?s:.*)outer> ")
    # With or without hotasm, the shell waits for the wrapper alone, and the reader could still take a key.
    wait_until(lambda: is_stopped(reader))
    if not wrapper:
        terminal.type("bg\n")
        terminal.expect("Stopped")
    terminal.type("fg\n")
    terminal.expect("got-/")
    terminal.type("two\n")
    terminal.expect("got-two")
    terminal.type("\x03")
    terminal.expect("outer> ")
    terminal.type("echo status $?\n")
    terminal.expect("status 130")


def test_program_with_a_group_of_its_own_reads_the_terminal_in_a_pipeline(terminal):
    terminal.type("hotasm record -- timeout 100 sh -c 'echo pid-$$; exec sed -u s/^/got-/' | (cat; sleep 999)\none\n")
    reader = re.search(r"pid-(\d+)", terminal.expect("got-one"))[1]
    terminal.type("\x1a")
    terminal.expect(r"Stopped(?s:.*)outer> ")
    wait_until(lambda: is_stopped(reader))
    terminal.type("fg\n")
    terminal.expect("got-/")
    terminal.type("two\n")
    terminal.expect("got-two")
    terminal.type("\x03")
    terminal.expect("outer> ")


def test_pager_gets_the_terminal_back_from_a_program_with_a_group_of_its_own(terminal):
    pager = "(read line; echo $line; sed -u s/^/paged-/ < /dev/tty)"
    terminal.type(f"hotasm record -- timeout 100 sh -c 'read line; echo got-$line; exec sleep 99' | {pager}\none\n")
    terminal.expect("got-one")
    terminal.type("two\n")
    terminal.expect("paged-two")
    terminal.type("\x03")
    terminal.expect("outer> ")


def test_program_that_ignores_ctrl_z_runs_on_and_gets_ctrl_c_once(lab, terminal):
    terminal.type(f"hotasm record -- {lab.cc('catcher.c')}\n")
    terminal.expect("ready")
    for key, number in [("\x1a", signal.SIGTSTP), ("\x03", signal.SIGINT), ("\x1c", signal.SIGQUIT)]:
        terminal.type(key)
        assert re.findall(r"(\d+) 0\r", terminal.expect(f"{int(number)} 0\r")) == [str(int(number))]
    terminal.type("\x04")
    assert not re.search(r"Stopped|\d 0\r", terminal.expect("outer> "))


def test_interactive_shell_has_its_own_jobs_and_can_suspend_itself(terminal):
    terminal.type("PS1='inner> ' hotasm record -- bash --norc --noediting\n")
    terminal.expect("\ninner> ")
    terminal.type("sed -u s/^/got-/\none\n")
    terminal.expect("got-one")
    terminal.type("\x1a")
    terminal.expect(r"Stopped(?s:.*)inner> ")
    terminal.type("kill -KILL %1; wait; suspend\n")
    terminal.expect(r"Stopped +PS1(?s:.*)outer> ")
    terminal.type("fg\n")
    terminal.expect("\ninner> ")
    terminal.type("exit 9\n")
    terminal.expect("outer> ")
    terminal.type("echo status $?\n")
    terminal.expect("status 9")


@once
def test_progress_line_stays_away_from_a_program_that_reads_keys(terminal):
    terminal.type("stty -icanon; hotasm record -- sh -c 'echo pid-$PPID.; read a; stty icanon; read a; echo over$?'\n")
    shown = terminal.expect(r"pid-\d+\.")
    # The line would be due after 20 rounds.
    for rounds in 2, 30:
        wait_for_rounds(int(re.search(r"pid-(\d+)", shown)[1]), rounds)
        terminal.type("\n")
    assert "\x1b" not in shown + terminal.expect("over0")


@once
def test_progress_line_is_erased_before_the_shell_gets_the_terminal_back(terminal):
    terminal.type("hotasm record -- cat\n")
    terminal.expect("hotasm: recording")
    terminal.type("\x1a")
    shown = terminal.expect("Stopped")
    assert shown.rfind("\x1b[r") > shown.rfind("hotasm: recording")
    terminal.type("fg\n")
    terminal.expect("hotasm: recording")
    terminal.type("\x04")
    terminal.expect("outer> ")


@once
def test_program_that_takes_the_screen_late_gets_the_whole_of_it_and_is_asked_to_redraw(terminal):
    terminal.type("hotasm record -- bash -c 'trap \"echo redraw-$?; exit\" WINCH; read; stty -icanon; "
                  "while :; do sleep 0.05; done'\n")
    terminal.expect("hotasm: recording")
    terminal.type("\n")
    shown = terminal.expect("redraw-0")
    assert shown.rfind("\x1b[r") > shown.rfind("hotasm: recording")
