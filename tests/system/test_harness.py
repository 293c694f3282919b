"""The judge of shares must accept honest sampling and reject a bias, and a test must leave nothing running."""
import random
import signal
import subprocess
import sys
from collections import Counter

import pytest

from harness import FAST_RATE, Report, end_processes_in, once

pytestmark = once
TRUTH = {"large": 60, "medium": 30, "small": 10}


def sampled(chance, shares, count):
    """The report of a profiler that draws each sample with these shares, from a program whose truth is TRUTH."""
    drawn = Counter(chance.choices(list(TRUTH), shares, k=count))
    period = 10 ** 9 // count
    rows = [{"name": name, "samples": [n], "weight": [n * period]} for name, n in drawn.items()]
    report = Report(methods=rows, time=[], events=[{"name": "cpu-clock", "samples": count, "weight": count * period}])
    report.output = "".join(f"truth {name} {share * 10 ** 7}\n" for name, share in TRUTH.items())
    return report


@pytest.mark.parametrize("count", [400, 1250, 14000])
def test_honest_sampling_is_accepted(count):
    chance = random.Random(count)
    for _ in range(100):
        sampled(chance, [60, 30, 10], count).assert_matches_truth()


@pytest.mark.parametrize("shares, count", [([56.5, 33.5, 10], 14000), ([61.7, 30.8, 7.5], 14000), ([48, 42, 10], 1250),
                                           ([67, 33, 0], 400)])
def test_biased_sampling_is_rejected_every_time(shares, count):
    chance = random.Random(count)
    for _ in range(100):
        with pytest.raises(AssertionError, match="from its true share"):
            sampled(chance, shares, count).assert_matches_truth()


def test_run_with_too_few_samples_to_show_a_bias_is_rejected():
    with pytest.raises(AssertionError, match="too few"):
        sampled(random.Random(1), [60, 30, 10], 100).assert_matches_truth()


def test_upper_bound_rejects_an_error_that_chance_would_allow():
    report = sampled(random.Random(1), [65, 25, 10], 400)
    error = max(map(abs, report.truth_errors().values()))
    report.assert_matches_truth(at_most=error + 0.1)
    with pytest.raises(AssertionError, match="from its true share"):
        report.assert_matches_truth(at_most=error - 0.1)


def without_samples_of_small(milliseconds, are_misnamed):
    """Takes this much of a second's run away from "small". The samples are then misnamed, or were never taken."""
    report = sampled(random.Random(1), [60, 30, 10], 14000)
    next(row for row in report["methods"] if row["name"] == "small")["weight"][0] -= milliseconds * 10 ** 6
    report["events"][0]["weight"] -= 0 if are_misnamed else milliseconds * 10 ** 6
    return report


def test_short_pause_is_allowed_for_and_as_many_misnamed_samples_are_not():
    without_samples_of_small(40, are_misnamed=False).assert_matches_truth()
    with pytest.raises(AssertionError, match="from its true share"):
        without_samples_of_small(40, are_misnamed=True).assert_matches_truth()


def test_short_stretch_in_the_kernel_is_allowed_for():
    report = without_samples_of_small(40, are_misnamed=True)
    report["time"].append({"kind": "kernel", "weight": [40 * 10 ** 6]})
    report.assert_matches_truth()


def test_long_stretch_without_samples_is_rejected():
    report = sampled(random.Random(1), [60, 30, 10], 14000)
    report.output = report.output.replace("truth small 100000000", "truth small 400000000")
    with pytest.raises(AssertionError, match="from its true share"):
        report.assert_matches_truth()


def test_real_run_is_rejected_against_a_truth_that_is_off_by_eight_points(lab):
    report = lab.profile(lab.cc("split.c"), 2, record=FAST_RATE)
    truth = report.truth()
    moved = sum(truth.values()) * 8 // 100
    truth.update(large=truth["large"] - moved, small=truth["small"] + moved)
    report.output = "".join(f"truth {name} {time}\n" for name, time in truth.items())
    with pytest.raises(AssertionError, match="from its true share"):
        report.assert_matches_truth()


@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")
def test_only_processes_in_the_folder_are_ended(folder):
    own = folder / "own"
    own.mkdir()
    inside, outside = (subprocess.Popen(["cat"], cwd=place, stdin=subprocess.PIPE) for place in (own, folder))
    end_processes_in(own)
    for process in inside, outside:
        process.communicate()
    assert (inside.returncode, outside.returncode) == (-signal.SIGKILL, 0)
