import re

import pytest

from harness import AS_PLAIN_USER, JDK_VERSIONS, SANITIZED, jdk, needs_root, once, one_case_again, slow

TIMER = ["--sampler", "timer"]
# A busy kernel switches tasks where a phase reads its clock, so a phase that is shorter than a tick may never meet one.
SECONDS, STRETCH = 5, 8


@once
def test_refused_perf_falls_back_by_itself_and_gives_the_real_rate(lab):
    report = lab.profile(lab.cc("split.c"), SECONDS, STRETCH, default_event=True,
                         prefix=[*AS_PLAIN_USER, *lab.refusing_perf()])
    report.assert_matches_truth()
    assert "imul" in report.mnemonics("large") and report["innermost"][0]["name"] == "mix"
    seconds = sum(report.truth().values()) / 1e9
    assert report["events"][0]["weight"] / 1e9 == pytest.approx(seconds, rel=0.1)
    message = report.diagnostic("timer-sampler")
    assert int(re.search(r"at (\d+) Hz", message)[1]) == pytest.approx(report.total / seconds, rel=0.1)
    assert "--cap-add PERFMON" in message and lab.leftovers() == []


@pytest.mark.parametrize("version",
                         [17] if SANITIZED else [pytest.param(JDK_VERSIONS[0], marks=slow), JDK_VERSIONS[-1]])
def test_java_split_has_its_true_shares_without_perf(lab, classes, version):
    report = lab.profile(jdk(version) / "bin/java", "-Xbatch", "-cp", classes, "Split", SECONDS, STRETCH,
                         prefix=lab.refusing_perf())
    report.assert_matches_truth("innermost")
    assert "imul" in report.mnemonics("Split::large") and report.share("sources", name="unknown") < 1
    assert report.errors == ""


@one_case_again
@pytest.mark.parametrize("inside", [[], pytest.param(["unshare", "--pid", "--fork", "--mount-proc"], marks=needs_root)])
def test_threads_forks_and_execs_are_all_sampled(lab, inside):
    report = lab.profile(*inside, lab.cc("family.c"), record=TIMER)
    report.assert_matches_truth(at_most=5)
    assert len(report.truth()) == 4
    assert report.share("sources", name="unknown") == 0
    assert lab.report("--thread", "worker-*").share(name="in_thread") > 80


def test_a_fork_has_its_parents_code_when_the_collector_meets_both_at_once(lab):
    script = 'kill -STOP $PPID; "$0"; "$0"; kill -CONT $PPID'
    report = lab.profile("sh", "-c", script, lab.cc("family.c"), record=TIMER)
    assert report.share("sources", name="unknown") == 0 and report.share(name="in_fork") > 15


@one_case_again
@pytest.mark.parametrize("mode, own", [("prof", 1), ("urg", 0), ("reset", 0), ("sleep", 0)])
def test_programs_own_signals_are_untouched(lab, mode, own):
    report = lab.profile(lab.cc("signals.c"), mode, record=TIMER)
    assert report.output == f"own {own}, foreign 0, interrupted 0, had a handler 0\n"
    assert report.weight(name="work") > 400e6


def test_what_cannot_work_says_why(lab):
    static = lab.hotasm("run", "--", lab.cc("split.c", "-static"), 0.1, prefix=lab.refusing_perf())
    said = " ".join((static.stdout + static.stderr).split())
    assert "truth" in said and "statically linked" in said and "PERFMON" in said
    assert "only cpu-clock" in lab.hotasm("run", *TIMER, "-e", "faults", "--", "true", status=125).stderr
    forced = lab.hotasm("run", "--sampler", "perf", "--", "true", status=125, prefix=lab.refusing_perf())
    assert "PERFMON" in forced.stderr
    assert "PERFMON" in lab.hotasm("stat", "--", "true", status=125, prefix=lab.refusing_perf()).stderr


@once
def test_sanitized_program_and_the_users_own_preload_still_work(lab):
    assert lab.profile(lab.cc("split.c", "-fsanitize=address"), 0.3, record=TIMER).share(name="large") > 20
    result = lab.hotasm("record", *TIMER, "--", "grep", "libz", "/proc/self/maps", env={"LD_PRELOAD": "libz.so.1"})
    assert "libz" in result.stdout
