"""hotasm diff, on real runs."""

import json
import shutil
import subprocess

import pytest

from harness import CPU_CLOCK, once, slow
from perf_data import PerfData

OPERATIONS = 20000


def record(lab, name, *command, rate=4000, options=CPU_CLOCK):
    (lab.folder / name).parent.mkdir(exist_ok=True)
    lab.hotasm("record", "-F", rate, *options, "-o", name, "--", *command)
    return name


def diff(lab, *arguments, **options):
    return json.loads(lab.hotasm("diff", "--format", "json", *arguments, **options).stdout)


def row(result, name):
    return next(method for method in result["methods"] if method["name"] == name)


def changes(result):
    return {change["kind"]: change["text"] for region in result["regions"] for change in region["changes"]}


def codes(result):
    return {each["code"] for each in result["diagnostics"]}


def test_a_slower_method_is_flagged_and_fails_the_build(lab):
    work = lab.cc("work.c")
    before, after = record(lab, "a.hotasm", work, OPERATIONS, 1), record(lab, "b.hotasm", work, OPERATIONS, 5)
    result = diff(lab, before, after)
    minor = result["methods"][0]
    assert (result["schema"], result["unit"], minor["name"], minor["significant"]) == (1, "run", "minor", True)
    assert (
        minor["change"] == pytest.approx(minor["after"] / minor["before"] - 1)
        and minor["low"] < minor["change"] < minor["high"]
    )
    # The other method tells how the machine's speed changed.
    assert (1 + minor["change"]) / (1 + row(result, "major")["change"]) == pytest.approx(5, rel=0.3)
    assert sum(method["after"] for method in result["methods"]) == pytest.approx(result["total"]["after"])
    assert "single-runs" in codes(result) and all(
        region["same"] and not region["changes"] for region in result["regions"]
    )
    failed = lab.hotasm("diff", before, after, "--fail-above", "20", status=3)
    assert (
        "--fail-above 20" in failed.stderr
        and "minor" in failed.stdout
        and max(map(len, failed.stdout.splitlines())) <= 120
    )
    lab.hotasm("diff", before, after, "--fail-above", "5000")
    lab.hotasm("diff", after, before, "--fail-above", "100")
    same = diff(lab, before, before, "--fail-above", "0")
    assert not any(method["significant"] or method["change"] for method in same["methods"])


def test_marks_make_it_cost_per_operation_and_a_uniform_slowdown_shows(lab):
    work = lab.cc("work.c")
    short, long = (record(lab, f"{times}.hotasm", work, OPERATIONS * times // 2, 1, "marked") for times in (1, 5))
    result = diff(lab, short, long)
    assert (result["unit"], result["window"], result["after"]["ops"]) == ("operation", "work", OPERATIONS * 5 // 2)
    assert abs(result["total"]["change"]) < 0.75
    unmarked = diff(lab, record(lab, "plain.hotasm", work, OPERATIONS // 2, 1), long)
    assert unmarked["unit"] == "run" and "unlike-runs" in codes(unmarked)
    assert all(
        row(unmarked, name)["significant"] and row(unmarked, name)["change"] > 1.5 for name in ("minor", "major")
    )


def test_each_recording_is_read_once_so_a_marked_one_can_come_through_a_pipe(lab):
    work = lab.cc("work.c")
    before, after = (record(lab, f"{times}.hotasm", work, OPERATIONS // 4, times, "marked") for times in (1, 2))
    from_files = diff(lab, before, after)
    assert (from_files["unit"], from_files["window"]) == ("operation", "work")
    for piped, sides in ((before, ["/dev/stdin", after]), (after, [before, "/dev/stdin"])):
        with subprocess.Popen(["cat", lab.folder / piped], stdout=subprocess.PIPE) as cat:
            result = diff(lab, *sides, stdin=cat.stdout)
        for key in ("unit", "window", "total", "methods", "regions"):
            assert result[key] == from_files[key]


def test_repeated_runs_bring_their_own_variance(lab):
    work = lab.cc("work.c")
    for index, slowdown in enumerate((1, 3, 6)):
        record(lab, f"wild/{index}.hotasm", work, OPERATIONS // 2, slowdown)
    (lab.folder / "steady").mkdir()
    for index in range(3):
        shutil.copy(lab.folder / "wild/0.hotasm", lab.folder / f"steady/{index}.hotasm")
    (lab.folder / "steady/0.hotasm.old").write_text("not a run")
    result = diff(lab, "steady", "wild")
    assert (result["before"]["runs"], result["after"]["runs"]) == (3, 3) and "single-runs" not in codes(result)
    assert row(result, "minor")["change"] > 1 and not row(result, "minor")["significant"]
    assert not row(diff(lab, "steady/0.hotasm", "wild"), "minor")["significant"]
    assert row(diff(lab, "steady", "wild/2.hotasm"), "minor")["significant"]


def test_what_cannot_be_compared_says_why(lab):
    work = lab.cc("work.c")
    timed = record(lab, "timed.hotasm", work, 2000, 1)
    faults = record(lab, "faults.hotasm", lab.cc("faults.c"), options=["-e", "page-faults"])
    (lab.folder / "empty").mkdir()
    (lab.folder / "text.hotasm").write_text("hello")
    arm = PerfData(architecture="aarch64")
    arm.sample(20, 0x1000)
    (lab.folder / "arm.data").write_bytes(arm.as_file())
    lab.hotasm("import", "arm.data", "-o", "arm.hotasm")
    for other, part in (
        ("arm.hotasm", "from aarch64"),
        (faults, "record both with -e"),
        ("empty", "no .hotasm files"),
        ("absent", "cannot open"),
        ("text.hotasm", "text.hotasm"),
    ):
        assert part in lab.hotasm("diff", timed, other, status=1).stderr
    assert "no samples" in lab.hotasm("diff", timed, timed, "--thread", "nobody", status=1).stderr
    assert "BEFORE and AFTER" in lab.hotasm("diff", timed, status=2).stderr
    assert "percentage" in lab.hotasm("diff", timed, timed, "--fail-above", "much", status=2).stderr
    lab.hotasm("diff", timed, timed, "-o", timed, status=1)
    assert lab.report(timed).total


@pytest.mark.parametrize(
    "program, before, after, kind, text",
    [
        ("vectors", "-XX:+UseSuperWord", "-XX:-UseSuperWord", "vectorisation-lost", "no longer vectorised"),
        (
            "calls",
            "-XX:+Inline",
            "-XX:CompileCommand=dontinline,Variants::mix",
            "inlining-lost",
            "no longer inlined: Variants::mix",
        ),
        ("stores", "-XX:+UseParallelGC", "-XX:+UseG1GC", "gc-barrier-changed", "(was card mark)"),
        pytest.param(
            "calls",
            "-XX:+TieredCompilation",
            "-XX:TieredStopAtLevel=1",
            "tier",
            "c1, level 1 (was c2, level 4)",
            marks=once,
        ),
        pytest.param(
            "vectors",
            "-XX:+UseLoopPredicate",
            "-XX:LoopOptsCount=5 -XX:-UseLoopPredicate -XX:-RangeCheckElimination",
            "range-check-appeared",
            "a range check appeared",
            marks=once,
        ),
    ],
)
def test_a_jvm_flag_is_explained(lab, classes, program, before, after, kind, text):
    runs = [
        record(lab, name, "java", "-Xbatch", *flags.split(), "-cp", classes, "Variants", program)
        for name, flags in (("a.hotasm", before), ("b.hotasm", after))
    ]
    assert text in changes(diff(lab, *runs))[kind]
    assert text in lab.hotasm("diff", *runs).stdout


@once
def test_addresses_registers_and_lambda_names_are_no_change(lab, classes):
    runs = [
        record(
            lab,
            name,
            "java",
            "-Xbatch",
            "-XX:CompileCommand=dontinline,*Lambda*::run",
            "-cp",
            classes,
            "Variants",
            "lambdas",
        )
        for name in ("a.hotasm", "b.hotasm")
    ]
    result = diff(lab, *runs, "--threshold", "50")
    assert result["regions"] and all(region["same"] for region in result["regions"]) and not changes(result)
    assert all(
        each["before"] and each["after"]
        for each in result["methods"]
        if "Lambda" in each["name"] and each["after"] > result["total"]["after"] / 10
    )


@slow
def test_forty_pairs_of_ten_thousand_samples(lab):
    """It needs a quiet machine, since a busy one really does change what a run costs."""
    work = lab.cc("work.c")
    alarms = found = 0
    record(lab, "a.hotasm", work, 50000, 1, rate=10000)
    operations = 50000 * 10000 // lab.report("a.hotasm").total
    for _ in range(40):
        same, again, slower = (
            record(lab, f"{name}.hotasm", work, operations, slowdown, rate=10000)
            for name, slowdown in (("a", 1), ("b", 1), ("c", 1.2))
        )
        result = diff(lab, same, again)
        alarms += any(each["significant"] for each in (result["total"], *result["methods"]))
        minor = row(diff(lab, again, slower), "minor")
        found += minor["significant"] and minor["change"] > 0
    print(f"{alarms} of 40 false alarms; {found} of 40 found")
    assert alarms <= 2 and found >= 38
