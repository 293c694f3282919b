"""The count that ends ./dev test, over real runs of ctest, pytest and cmocka."""
import subprocess
import sys

import pytest

from harness import ROOT, check_call, once

pytestmark = once

PYTEST_SUITE = """
import pytest
@pytest.fixture
def bad_teardown():
    yield
    raise OSError
def test_passes(): assert True
def test_fails_twice(bad_teardown): assert False
@pytest.mark.parametrize("number", [1, 2])
def test_skips(number): pytest.skip("needs a <thing>")
"""
CMOCKA_SUITE = r"""
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <unistd.h>
#include <cmocka.h>
static void passes(void **state) { assert_true(1); }
static void fails(void **state) { assert_true(0); }
static void skips(void **state) { print_message("needs a tool\n"); skip(); }
static void dies(void **state) { _exit(9); }
int main(int count, char **words)
{
    const struct CMUnitTest mixed[] = {cmocka_unit_test(passes), cmocka_unit_test(fails), cmocka_unit_test(skips)};
    const struct CMUnitTest dying[] = {cmocka_unit_test(passes), cmocka_unit_test(dies)};
    return count > 1 ? cmocka_run_group_tests(dying, NULL, NULL) : cmocka_run_group_tests(mixed, NULL, NULL);
}
"""


def stage(folder, suites, settings=""):
    """Runs ctest on these suites, each of which is a name and a command."""
    folder.mkdir(exist_ok=True)
    tests = "".join(f"add_test({name} {command})\n" for name, command in suites.items())
    (folder / "CTestTestfile.cmake").write_text(tests + settings)
    subprocess.run(["ctest", "--output-junit", "results/ctest.xml"], cwd=folder, capture_output=True)
    return folder


def count(*folders):
    run = subprocess.run([sys.executable, "-B", ROOT / "scripts/count_tests.py", *folders], capture_output=True,
                         text=True)
    assert run.stderr == ""
    return run.returncode, [" ".join(line.split()) for line in run.stdout.splitlines() if line]


def test_single_tests_are_counted_with_the_failed_names_and_the_reasons_for_skips(folder):
    (folder / "test_a.py").write_text(PYTEST_SUITE)
    check_call("gcc", "-xc", "-", "-lcmocka", "-o", folder / "unit", input=CMOCKA_SUITE)
    first = stage(folder / "first", {
        "system/a": f"{sys.executable} -B -m pytest -p no:cacheprovider --junitxml=results/system/a.xml ../test_a.py",
        "unit/mixed": folder / "unit",
        "unit/dying": f"{folder}/unit dying"})
    assert count(first, stage(folder / "second", {"fuzz/a": "true"})) == (1, [
        "Skipped:", "2 needs a <thing>", "1 needs a tool",
        "Failed:", "first: system/a::test_fails_twice", "first: unit/mixed::fails", "first: unit/dying::dies",
        "4 passed, 3 failed, 3 skipped"])


@pytest.mark.parametrize("command", ["false", 'sh -c "kill -KILL $$"', "sleep 100", "/nowhere/program"])
def test_suite_that_leaves_no_report_has_failed(folder, command):
    status, lines = count(stage(folder, {"system/a": command}, "set_tests_properties(system/a PROPERTIES TIMEOUT 1)"))
    assert (status, lines[-1]) == (1, "0 passed, 1 failed, 0 skipped") and "system/a" in lines[-2]


def test_success_needs_every_stage_to_finish_and_some_test_to_run(folder):
    good, empty = stage(folder / "good", {"fuzz/a": "true"}), stage(folder / "empty", {})
    assert count(good, empty) == (0, ["1 passed, 0 failed, 0 skipped"])
    assert count(empty) == (1, ["No test ran.", "0 passed, 0 failed, 0 skipped"])
    status, lines = count(good, folder / "unbuilt")
    assert (status, lines[-1]) == (1, "1 passed, 1 failed, 0 skipped") and "unbuilt" in lines[-2]
