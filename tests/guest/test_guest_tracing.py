"""hotasm trace with Arm's uprobes and registers. Most of these are the checks of tests/system, run in the guest."""
import pytest

import test_trace
from test_trace import TICK, assert_strings_are_intact, parse, trace


@pytest.fixture
def probed(guest):
    return guest.cc("probed.c")


@pytest.mark.short
def test_arguments_of_every_size_and_place_are_read(guest, probed):
    test_trace.test_arguments_of_every_size_and_place_are_read(guest, probed)


def test_every_hit_of_four_threads_arrives(guest, probed):
    hits, errors = trace(guest, [TICK], probed, "threads", 2000)
    assert (len({tuple(hit["args"]) for hit in hits}), errors) == (8000, "")
    assert_strings_are_intact(hits)


def test_children_are_traced(guest, probed):
    test_trace.test_children_work_and_are_traced_and_a_late_start_is_admitted(guest, probed, {})


def test_library_that_is_loaded_later_is_traced(guest, probed):
    test_trace.test_library_that_is_loaded_later_is_traced(guest, probed)


def test_summary_pairs_any_begin_and_end(guest, probed):
    test_trace.test_summary_pairs_any_begin_and_end(guest, probed)


def test_attach_sees_hits_and_leaves_the_program_running(guest, probed):
    run = guest.shell(f"""
        {probed} slowly 7 100000 &
        trap "kill $!" EXIT
        until [ "$(readlink /proc/$!/exe)" = {probed} ]; do sleep 0.1; done
        hotasm trace --probe '{TICK}' --format json --duration 1s -p $!
        grep -q "^State:.[RS]" /proc/$!/status
    """)
    hits = parse(run.stdout)
    numbers = [hit["args"][1] for hit in hits]
    assert len(hits) > 20 and numbers == list(range(numbers[0], numbers[0] + len(hits)))
    assert_strings_are_intact(hits)
