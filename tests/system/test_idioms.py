"""HotSpot's idioms. With -s, pytest prints the precision and the recall of each kind."""

import pytest

from harness import ROOT, check_call, jdk, once, slow
from idiom_judge import PROGRAMS, Judge, compile_corpus, judge_corpus, read_bytecode

KINDS = {
    "call",
    "safepoint-poll",
    "range-check",
    "null-check",
    "type-check",
    "array-length",
    "array-element",
    "gc-barrier",
    "allocation",
    "monitor",
    "field",
    "spill",
    "stack-bang",
    "entry-barrier",
    "inline-cache",
    "uncommon-trap",
    "atomic",
    "fence",
    "division",
}


@pytest.fixture(scope="module")
def corpus(shared_folder):
    check_call(
        "javac", "-source", "8", "-target", "8", "-d", shared_folder / "corpus", *ROOT.glob("tests/idioms/*.java")
    )
    return shared_folder / "corpus"


def score(lab, corpus, versions, collectors, *flags):
    judge, bytecode = Judge(), read_bytecode(corpus)
    for version in versions:
        # Epsilon has no barriers, and never frees. JDK 8 lacks it.
        programs = ("-XX:+UseEpsilonGC", "-Xmx4g", *flags)
        without_barriers = compile_corpus(lab, jdk(version), corpus, *programs)[0] if version > 8 else {}
        for collector in collectors:
            methods, offsets = compile_corpus(lab, jdk(version), corpus, f"-XX:+Use{collector}GC", *flags)
            assert len(methods) >= len(PROGRAMS)
            judge_corpus(judge, methods, offsets, without_barriers, bytecode)
    print(judge.table(), judge.faults(), sep="\n")
    return judge


def assert_meets_targets(judge):
    scores = judge.scores.values()
    right, found = sum(score.right for score in scores), sum(score.found for score in scores)
    assert right / (right + sum(len(score.wrong) for score in scores)) >= 0.98, judge.faults()
    assert found / (found + sum(len(score.missed) for score in scores)) >= 0.90, judge.faults()


@once
def test_notes_agree_with_the_jvm_on_17_and_25(lab, corpus):
    judge = score(lab, corpus, (17, 25), ("G1", "Parallel"))
    assert_meets_targets(judge)
    assert {kind for kind, each in judge.scores.items() if each.right and each.found} == KINDS


@slow
@pytest.mark.parametrize("version", [8, 11, 21])
def test_notes_agree_with_other_jdks(lab, corpus, version):
    assert_meets_targets(score(lab, corpus, [version], ("G1", "Parallel", "Serial")))


@slow
@pytest.mark.parametrize(
    "version, flag",
    [
        (17, "-XX:-UseCompressedOops"),
        (25, "-XX:-UseCompressedOops"),
        (17, "-XX:-UseCompressedClassPointers"),
        (25, "-XX:+UseCompactObjectHeaders"),
        (17, "-XX:HeapBaseMinAddress=64g"),
        (17, "-Xmx8g"),
    ],
)
def test_notes_agree_with_other_layouts(lab, corpus, version, flag):
    assert_meets_targets(score(lab, corpus, [version], ("G1", "Serial"), flag))


@once
def test_an_imported_log_has_the_notes_that_its_comments_prove(lab, corpus):
    flags = ["-Xbatch", "-XX:-TieredCompilation", "-XX:+UnlockDiagnosticVMOptions", "-XX:+DebugNonSafepoints"]
    commands = [f"-XX:CompileCommand={verb},*::with" for verb in ("print", "dontinline")]
    log = check_call(jdk(17) / "bin/java", *flags, *commands, "-cp", corpus, "Corpus", "Fields", "Gather")
    (lab.folder / "log").write_text(log)
    lab.hotasm("import", "log")
    report = lab.report("--method", "*::with")
    notes = {note["text"] for region in report["regions"] for each in region["instructions"] for note in each["notes"]}
    assert {"inline cache check", "field letter", "range check", "uncommon trap (null_check)", "array element"} <= notes
    assert "type check" not in notes
