"""What holds for every view: names across runs, text that stays text, and memory."""
import csv
import gzip
import io
import json
import os
import random
import re
import subprocess

import pytest

from harness import CPU_CLOCK, jdk, once, slow


@once
@pytest.mark.parametrize("version", [8, pytest.param(11, marks=slow), pytest.param(17, marks=slow),
                                     pytest.param(21, marks=slow), 25])
def test_lambdas_of_several_runs_are_neither_split_nor_mixed(lab, classes, version):
    runs = ["a.hotasm", "b.hotasm"]
    for name, order in zip(runs, ([], ["reversed"])):
        lab.hotasm("record", *CPU_CLOCK, "-F", 4000, "-o", name, "--", jdk(version) / "bin/java", "-Xbatch", "-cp",
                   classes, "Lambdas", *order)
    report = lab.report(*runs, "--method", "Lambdas$$*")
    names = {row["name"] for row in report["methods"] if re.match(r"Lambdas\$\$.*applyAsLong", row["name"])}
    targets = {re.fullmatch(r"Lambdas\$\$Lambda/(.*)::applyAsLong", name)[1] for name in names}
    assert len(targets) == 4 and {"first", "second"} < targets
    for target, other in (("first", "second"), ("second", "first")):
        listing = report.instructions(f"Lambdas$$Lambda/{target}::applyAsLong")
        inlined = {frame["method"] for each in listing for frame in each["frames"]}
        assert f"Lambdas::{target}" in inlined and f"Lambdas::{other}" not in inlined
    folded = lab.hotasm("report", *runs, "--format", "folded").stdout
    lab.hotasm("report", *runs, "--format", "pprof", "-o", "pprof")
    pprof = gzip.decompress((lab.folder / "pprof").read_bytes()).decode("latin-1")
    diff = json.loads(lab.hotasm("diff", *runs, "--format", "json").stdout)
    for text in (json.dumps(report), folded, pprof, json.dumps(diff)):
        assert all(name in text for name in names) and not re.search(r"\$\$Lambda(\$\d|[/.]\d)", text)
    assert all(row["before"] and row["after"] for row in diff["methods"] if row["name"] in names)


@pytest.mark.parametrize("stack", ["{kind};caller{number}", "leaf{number};{kind}", "{kind}{number};{kind}"])
def test_folded_counts_follow_weight_however_many_stacks_there_are(lab, stack):
    addresses, samples = {}, []
    for number in range(1000):
        for kind, period in (("heavy", 196), ("light", 4)):
            frames = [f"\t{addresses.setdefault(name, 0x1000 + 64 * len(addresses)):16x} {name}+0x10 (/app)\n"
                      for name in stack.format(kind=kind, number=number).split(";")]
            samples.append(f"app 7 1.{len(samples):06}: {period} page-faults: \n{''.join(frames)}\n")
    (lab.folder / "samples.txt").write_text("".join(samples))
    lab.hotasm("import", "samples.txt")
    lines = lab.hotasm("report", "--format", "folded").stdout.splitlines()
    assert [sum(int(line.split()[-1]) for line in lines if kind in line) for kind in ("heavy", "light")] == [1960, 40]


def test_export_says_that_work_is_missing(lab):
    # The timer sampler cannot get into a static program.
    script = f"{lab.cc('split.c')} 0.1; {lab.cc('split.c', '-static', output='static')} 0.3; exit 1"
    lab.hotasm("record", "--sampler", "timer", "--", "sh", "-c", script, status=1)
    errors = lab.hotasm("report", "--format", "folded").stderr
    assert "has no samples" in errors and "exited with status 1" in errors


def test_names_stay_text_in_a_spreadsheet_and_ordinary_ones_stay_as_they_are(lab):
    converted, ordinary = ["=1+1", "007", "1-2", "-x", "@a", "Mar-1", "TRUE"], ["faults", "mark1", "r01c2"]
    events = ",".join(f"page-faults/name={name}/" for name in converted + ordinary)
    lab.hotasm("stat", "--format", "csv", "-o", "counts.csv", "-e", events, "--", "true")
    rows = csv.DictReader(io.StringIO((lab.folder / "counts.csv").read_text()))
    assert [row["name"] for row in rows] == [f"'{name}" for name in converted] + ordinary


@once
def test_varied_deep_stacks_take_under_a_kilobyte_a_sample(lab):
    def peak(count, view):
        process = lab.start("report", f"{count}.hotasm", "--format", view, "-o", "out", stdout=None, stderr=None)
        _, status, usage = os.wait4(process.pid, 0)
        assert status == 0
        return 1024 * usage.ru_maxrss

    seeded = random.Random(1)
    frames = [f"\t{0x1000 * i:16x} a_function_with_a_fairly_long_name_{i}+0x10 (/app)\n" for i in range(1, 5)]
    for count in (2000, 12000):
        with lab.start("import", "-", "-o", f"{count}.hotasm", stdin=subprocess.PIPE) as importer:
            for i in range(count):
                importer.stdin.write(f"app 7 1.{i:06}: 1 cycles: \n{''.join(seeded.choices(frames, k=100))}\n")
            importer.communicate()
    for view in ("text", "folded", "pprof"):
        assert peak(12000, view) - peak(2000, view) < 1000 * 10000, view
