"""HotSpot's idioms. With -s, pytest prints the precision and the recall of each kind."""

import base64
import gzip
import json
import re

import pytest

from corpus_judge import judge_corpus, read_bytecode, run_corpus
from harness import ROOT, Lab, check_call, find_jdk, jdk, once, slow
from idiom_floors import CORPUS_FLOORS, LIBRARY_FLOORS, NOT_JUDGED, floors_of_one_jdk, shortfalls
from jvm_listing import avx_flags
from library_judge import judge_library, run_library

GATE_JDKS = [17, 25]


@pytest.fixture(scope="module")
def versions():
    """Returns those of the gate's JDKs that are installed."""
    return [version for version in GATE_JDKS if find_jdk(version)] or pytest.skip("neither JDK 17 nor 25 is installed")


@pytest.fixture(scope="module")
def corpus(shared_folder):
    sources = ROOT.glob("tests/idioms/**/*.java")
    check_call("javac", "-source", "8", "-target", "8", "-d", shared_folder / "corpus", *sources)
    return shared_folder / "corpus"


@pytest.fixture(scope="module")
def bytecode(corpus):
    return read_bytecode(corpus)


@pytest.fixture(scope="module")
def corpus_runs(tmp_path_factory, installation, corpus, versions):
    return run_corpus(Lab(tmp_path_factory.mktemp("corpus"), installation), corpus, versions, ("G1", "Parallel"))


def floors_for(floors, versions):
    return floors if versions == GATE_JDKS else floors_of_one_jdk(floors, *versions)


def skip_if_a_jdk_was_missing(versions):
    """A test calls this last, so that it still fails for a fault on the JDK that it did judge."""
    if versions != GATE_JDKS:
        [missing] = set(GATE_JDKS) - set(versions)
        pytest.skip(f"JDK {missing} is not installed; JDK {versions[0]} met the floors for one JDK")


def assert_meets(judge, floors):
    print(judge.table(), judge.faults(), sep="\n")
    assert shortfalls(judge, floors) == {}


def test_every_kind_that_hotasm_has_is_judged_or_has_another_test(lab):
    lab.hotasm("import", ROOT / "tests/captures/split.script")
    page = lab.hotasm("report", "--format", "html").stdout
    data = json.loads(gzip.decompress(base64.b64decode(re.search(r'id="data"[^>]*>(.*?)<', page)[1])))
    kinds = sorted(kind["name"] for kind in data["noteKinds"])
    assert kinds == sorted([*CORPUS_FLOORS, *NOT_JUDGED]) == sorted([*LIBRARY_FLOORS, *NOT_JUDGED])
    for _, test in NOT_JUDGED.values():
        file, name = test.split("::")
        assert f"def {name}(" in (ROOT / "tests/system" / file).read_text()


@once
def test_each_kind_agrees_with_the_jvm_on_17_and_25(corpus_runs, bytecode, versions):
    assert_meets(judge_corpus(corpus_runs, bytecode), floors_for(CORPUS_FLOORS, versions))
    skip_if_a_jdk_was_missing(versions)


@slow
def test_each_kind_agrees_with_the_jvm_on_the_jdks_own_libraries(lab, corpus, versions):
    runs = [run_library(lab, corpus, version) for version in versions]
    assert_meets(judge_library(runs), floors_for(LIBRARY_FLOORS, versions))
    skip_if_a_jdk_was_missing(versions)


@once
@pytest.mark.parametrize("kind", ["division", "fence", "array-length"])
@pytest.mark.parametrize("shift, failures", [(None, {"recall", "notes"}), (-3, {"precision"})], ids=["gone", "wrong"])
def test_gate_fails_for_one_small_kind_that_is_spoilt(corpus_runs, bytecode, versions, monkeypatch, kind, shift,
                                                      failures):
    for methods, _, _ in corpus_runs:
        for method in methods.values():
            noted = [(each, each["kinds"][kind]) for each in method.noted(kind)]
            for each, _ in noted:
                monkeypatch.delitem(each["kinds"], kind)
            for each, text in noted if shift else ():
                monkeypatch.setitem(method.code[each["index"] + shift]["kinds"], kind, text)
    assert failures <= set(shortfalls(judge_corpus(corpus_runs, bytecode), floors_for(CORPUS_FLOORS, versions))[kind])


@slow
@pytest.mark.parametrize("version", GATE_JDKS)
def test_notes_agree_at_the_machines_own_level_of_avx(lab, corpus, bytecode, version):
    flags = avx_flags(jdk(version))
    runs = run_corpus(lab, corpus, [version], ("G1", "Parallel"), *flags)
    assert_meets(judge_corpus(runs, bytecode), floors_of_one_jdk(CORPUS_FLOORS, version))
    assert_meets(judge_library([run_library(lab, corpus, version, *flags)]), floors_of_one_jdk(LIBRARY_FLOORS, version))


@slow
@pytest.mark.parametrize("version", [8, 11, 21])
def test_notes_agree_with_other_jdks(lab, corpus, bytecode, version):
    runs = run_corpus(lab, corpus, [version], ("G1", "Parallel", "Serial"))
    assert_meets(judge_corpus(runs, bytecode), floors_of_one_jdk(CORPUS_FLOORS, version))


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
def test_notes_agree_with_other_layouts(lab, corpus, bytecode, version, flag):
    runs = run_corpus(lab, corpus, [version], ("G1", "Serial"), flag)
    assert_meets(judge_corpus(runs, bytecode), floors_of_one_jdk(CORPUS_FLOORS, version))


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
