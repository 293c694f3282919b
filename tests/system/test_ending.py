"""How a run ended is in its report, and in hotasm's own end."""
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
