"""How a run ended is in its report."""
import os

import pytest


@pytest.mark.parametrize("status, is_a_hint", [(3, False), (137, True)])
def test_report_of_a_failed_program_gives_its_status_and_calls_it_no_signal(lab, status, is_a_hint):
    report = lab.profile("sh", "-c", f"{lab.cc('split.c')} 0.1; exit {status}", status=status)
    message = report.diagnostic("incomplete-run")
    assert f"exited with status {status}" in message and not report.diagnostic("truncated")
    assert ("A shell may" in message) == is_a_hint


def test_report_of_a_program_that_succeeded_or_ran_on_says_nothing_of_its_end(lab):
    program = lab.cc("split.c")
    assert not lab.profile(program, 0.1).diagnostic("incomplete-run")
    ran_on = lab.profile("sh", "-c", f"{program} 0.6; exit 3", record=["--duration", "300ms"], status=3)
    assert not ran_on.diagnostic("incomplete-run")


def test_counts_of_a_failed_program_say_so(lab):
    text = lab.hotasm("stat", "--", "sh", "-c", "exit 3", status=3).stdout
    assert "incomplete-run: The program exited with status 3" in text


def test_program_that_fails_during_the_delay_is_not_told_to_shorten_it(lab):
    text = lab.hotasm("run", "--delay", "1m", "--", "false", status=1).stdout
    assert "because it failed" in " ".join(text.split()) and "shorter" not in text


def test_attach_to_a_process_that_has_ended_says_so(lab, spawn):
    process = spawn("true")
    os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
    assert "has ended" in lab.hotasm("record", "-p", process.pid, status=125).stderr
