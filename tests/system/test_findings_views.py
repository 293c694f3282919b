"""How findings are told: in the text, in JSON and in a diff, and what is said when there are none."""
import json
import os

import pytest

from findings_corpus import PROGRAMS
from harness import AS_PLAIN_USER, Lab, once

FIELDS = {"kind", "share", "certainty", "method", "file", "line", "address", "summary", "evidence", "advice"}


def command_of(lab, name):
    [program] = [each for each in PROGRAMS if each.name == name]
    return program.build(lab.folder, None)


@pytest.fixture(scope="module")
def runs(shared_folder, installation):
    """A lab with recordings of partition.c: slow, mended, and slow without look-ahead. It has horner.c's too."""
    (shared_folder / "runs").mkdir()
    lab = Lab(shared_folder / "runs", installation)
    for name, options, variant in (("slow", [], "slow"), ("mended", [], "mended"),
                                   ("blind", ["--no-look-ahead"], "slow")):
        lab.hotasm("record", "-e", "cpu-clock", *options, "-o", name, "--", *command_of(lab, "partition.c"), variant, 2)
    lab.hotasm("record", "-e", "cpu-clock", "-o", "chain", "--", *command_of(lab, "horner.c"), "slow", 2)
    return lab


def test_first_ten_lines_tell_the_cause_and_the_listing_marks_it(runs):
    lines = runs.hotasm("report", "slow").stdout.splitlines()
    [headline] = [line for line in lines[:10] if line.startswith("1.")]
    assert "Unpredictable branch at partition.c:" in headline and "if (values[i] < 500)" in headline
    [marked] = [line for line in lines if line.endswith("[1]")]
    assert "spent here" in marked and any(word.startswith(("j", "b.")) for word in marked.split())
    assert max(map(len, lines)) <= 120


def test_json_has_the_contract_and_keeps_raw_counts(runs):
    report = runs.report("slow")
    first = report["findings"][0]
    assert FIELDS <= set(first) and first["method"] == "slow" and 0.5 < first["share"] <= 1
    assert first["certainty"] == "shown" and report["findings_limit"] is None
    [branch] = [each for each in report.instructions("slow") if each["address"] == first["address"]]
    assert branch["observed"]["mispredicted"] > 0.3
    assert branch["blamed"][0] > max(branch["samples"][0], report.total / 4)
    assert report["lines"][0]["line"] == first["line"]


def test_code_with_nothing_wrong_is_told_so(runs):
    assert runs.report("mended")["findings"] == []
    assert "nothing wrong was found" in runs.hotasm("report", "mended").stdout


def test_report_says_what_it_could_not_look_for(runs):
    assert runs.report("blind")["findings_limit"] == "no-look-ahead"
    text = runs.hotasm("report", "blind").stdout
    assert "there was no look-ahead" in " ".join(text.split()) and "nothing wrong" not in text
    short = runs.report("slow", "--to", "50ms")
    assert short["findings_limit"] == "few-samples" and short["findings"] == []


def changes(lab, before, after):
    diff = json.loads(lab.hotasm("diff", before, after, "--format", "json").stdout)
    return [(each["change"], each["kind"]) for each in diff["findings"] if each["certain"]]


def test_diff_says_which_findings_went_came_and_stayed(runs):
    assert changes(runs, "slow", "mended") == [("went", "unpredictable-branch")]
    assert changes(runs, "mended", "slow") == [("came", "unpredictable-branch")]
    assert changes(runs, "slow", "slow") == [("stayed", "unpredictable-branch")]
    assert changes(runs, "slow", "blind") == [], "a run without look-ahead does not show that the cause has gone"
    assert "is not sure" in " ".join(runs.hotasm("diff", "slow", "blind").stdout.split())
    assert "Went: Unpredictable branch at partition.c" in runs.hotasm("diff", "slow", "mended").stdout


def test_chain_is_marked_and_needs_no_llvm_mca(runs):
    report = runs.report("chain", env={"PATH": "/nowhere"})
    loop = report["loops"][0]
    marked = [each["text"] for each in report.instructions("slow") if each["in_chain"]]
    assert loop["llvm_mca"] is None and loop["chain"]["instructions"] == len(marked)
    assert marked and all("mul" in text or "add" in text for text in marked)
    assert report["findings"][0]["kind"] == "dependency-chain"


def test_llvm_mca_agrees_that_the_chain_sets_the_bound(runs):
    bound = runs.report("chain")["loops"][0]["llvm_mca"]
    if not bound:
        pytest.skip("no llvm-mca here knows this processor")
    assert bound["limit"] == "a chain" and 4 <= bound["cycles"] <= 12
    assert f"llvm-mca for {bound['processor']}" in runs.hotasm("report", "chain").stdout


@pytest.mark.parametrize("script", ["exit 1", "echo 'Iterations: 0'; echo 'Resource pressure per iteration:'",
                                    "cat /dev/zero"])
def test_broken_llvm_mca_changes_nothing_else(runs, folder, script):
    (folder / "llvm-mca").write_text(f"#!/bin/sh\nPATH={os.defpath}\n{script}\n")
    (folder / "llvm-mca").chmod(0o755)
    assert runs.report("chain", env={"PATH": str(folder)}) == runs.report("chain", env={"PATH": "/nowhere"})


@once
@pytest.mark.parametrize("sampler", ["perf", "timer"])
def test_plain_user_gets_findings_with_each_sampler(lab, sampler):
    report = lab.profile(*command_of(lab, "grid.c"), "slow", 2, record=["--sampler", sampler], prefix=AS_PLAIN_USER)
    assert report["findings"][0]["kind"] == "strided-access"
