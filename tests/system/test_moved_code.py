"""Code that a program copies, remaps or inherits by fork keeps its name."""
import re
from pathlib import Path

import pytest

from harness import AS_PLAIN_USER, line_of, one_case_again

samplers = pytest.mark.parametrize("sampler", ["perf", "timer"])


def profile(lab, mode, sampler="perf", **options):
    # The pipe lets the run last until a daemon has ended.
    report = lab.profile("sh", "-c", f"{lab.cc('mover.c')} {mode} | cat", record=["--sampler", sampler], **options)
    for path in re.findall(r"^map (.*)", report.output, re.M):
        Path(path).unlink(missing_ok=True)
    return report


def assert_named(report, at_least):
    """A copy is recognised only while its process runs, and by the drain after its first sample."""
    assert len(report.truth()) == 2
    for name in report.truth():
        assert report.share(name=name) > at_least, report["methods"][:4]
        assert "shr" in report.mnemonics(name) or "lsr" in " ".join(each["text"] for each in report.instructions(name))


@one_case_again
@samplers
@pytest.mark.parametrize("mode", ["copy", "in-place", "move", "unlinked"])
def test_native_code_in_other_memory_keeps_its_name_and_lines(lab, mode, sampler):
    report = profile(lab, mode, sampler, prefix=AS_PLAIN_USER)
    assert_named(report, 35)
    assert report.share("lines", method="first", line=line_of("mover.c", "LOOP(first")) > 35
    assert not report.diagnostic("ambiguous-code")


def test_overwritten_copy_gets_its_new_name_and_the_doubt_is_told(lab):
    report = profile(lab, "overwrite")
    assert_named(report, 20)
    assert "put other code there" in report.diagnostic("ambiguous-code")


def test_other_code_in_a_functions_place_does_not_get_its_name(lab):
    other = lab.cc("mover.c", "-DSHIFT=13", output="other")
    report = lab.profile("sh", "-c", f"{other} dump | {lab.cc('mover.c')} foreign")
    assert report.share("sources", name="unknown") > 80 and report.weight(name="first") == 0
    assert "jitdump" in report.diagnostic("unknown-code") and "JVM" not in report.diagnostic("unknown-code")


@one_case_again
@samplers
@pytest.mark.parametrize("mode", ["wait", "daemon", "protect", "exec"])
def test_children_have_the_code_in_their_ancestors_perf_maps(lab, mode, sampler):
    report = profile(lab, mode, sampler)
    assert_named(report, 35)
    assert report.weight(name="first") == report.weight(name="second") == 0


@samplers
@pytest.mark.parametrize("mode", ["other-later", "other-mapped"])
def test_childs_own_code_does_not_get_the_name_that_its_parent_gave_the_address(lab, mode, sampler):
    report = profile(lab, mode, sampler)
    assert report.weight(name="from_parent") == 0
    assert report.share("sources", name="unknown") + report.share(name="second") > 80


def test_child_that_describes_an_inherited_address_anew_has_the_doubt_told(lab):
    report = profile(lab, "other-described")
    assert report.share(name="own") > 35 and "in doubt" in report.diagnostic("ambiguous-code")


def test_brief_children_have_their_parents_remapped_text(lab):
    report = profile(lab, "brief")
    assert report.weight(name="first") > 10 * report.weight("sources", name="unknown")
