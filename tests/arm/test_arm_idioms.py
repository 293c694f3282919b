"""HotSpot's idioms on AArch64, by the judges and the floors of tests/system. With -s, pytest prints the scores."""
import functools

import pytest

from corpus_judge import judge_corpus, read_bytecode, run_corpus
from emulation import EmulatedLab, emulated_jdk
from harness import ROOT, check_call
from idiom_floors import CORPUS_FLOORS, LIBRARY_FLOORS, floors_of_one_jdk
from library_judge import judge_library, run_library
from test_idioms import GATE_JDKS, assert_meets

# Without tiers the code cache would be small, and its calls would lack the long form that they have by default.
FLAGS = "-XX:ReservedCodeCacheSize=240m", "-Dmilliseconds=300", "-Dbatches=10"


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus")
    check_call("javac", "-source", "8", "-target", "8", "-d", folder, *ROOT.glob("tests/idioms/**/*.java"))
    return folder


@pytest.fixture(scope="module")
def home_of(tmp_path_factory):
    @functools.cache
    def make(version, processor="neoverse-n1"):
        return emulated_jdk(tmp_path_factory.mktemp("jdk"), version, processor)
    return make


def test_each_kind_agrees_with_the_jvm_on_17_and_25(tmp_path, corpus, home_of):
    runs = run_corpus(EmulatedLab(tmp_path), corpus, GATE_JDKS, ("G1", "Parallel"), *FLAGS, home_of=home_of)
    assert_meets(judge_corpus(runs, read_bytecode(corpus)), CORPUS_FLOORS)


def test_each_kind_agrees_with_the_jvm_on_the_jdks_own_libraries(tmp_path, corpus, home_of):
    """The third run has the older form of atomics. With 31 registers, two runs would have too few spills to judge."""
    lab = EmulatedLab(tmp_path)
    runs = [run_library(lab, corpus, version, *FLAGS, home_of=home_of) for version in GATE_JDKS]
    runs.append(run_library(lab, corpus, 17, *FLAGS, home_of=functools.partial(home_of, processor="cortex-a72")))
    assert_meets(judge_library(runs), LIBRARY_FLOORS)


@pytest.mark.parametrize("version, processor, flag", [
    (17, "neoverse-n1", "-Xmx8g"),
    (17, "neoverse-n1", "-XX:HeapBaseMinAddress=64g"),
    (17, "neoverse-n1", "-XX:-UseCompressedOops"),
    (17, "neoverse-n1", "-XX:-UseCompressedClassPointers"),
    (25, "neoverse-n1", "-XX:+UseCompactObjectHeaders"),
    (25, "max,sve256=on,pauth-impdef=on", "-XX:UseSVE=2"),
])
def test_notes_agree_with_other_layouts_and_with_sve(tmp_path, corpus, home_of, version, processor, flag):
    runs = run_corpus(EmulatedLab(tmp_path), corpus, [version], ["G1"], *FLAGS, flag,
                      home_of=functools.partial(home_of, processor=processor))
    assert_meets(judge_corpus(runs, read_bytecode(corpus)), floors_of_one_jdk(CORPUS_FLOORS, version))
