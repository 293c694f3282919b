"""
Counts the single tests behind ctest's suites, and exits with 1 if one failed or none ran.

Usage: count_tests.py BUILD_FOLDER...

Each folder has results/ctest.xml, which is ctest's JUnit report. A pytest suite called NAME adds results/NAME.xml, a
cmocka suite is read from its output, and any other suite counts as one test.
"""
from __future__ import annotations

import re
import sys
from collections import Counter
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from typing import Iterator
from xml.etree import ElementTree


class Outcome(Enum):
    PASSED = "passed"
    FAILED = "failed"
    SKIPPED = "skipped"


@dataclass(frozen=True)
class Result:
    name: str
    outcome: Outcome
    reason: str = ""


CMOCKA_OUTCOMES = {"OK": Outcome.PASSED, "FAILED": Outcome.FAILED, "SKIPPED": Outcome.SKIPPED}


def read_cases(path: Path) -> list[ElementTree.Element] | None:
    """Returns None if the report is missing or cut short, as it is after a crash."""
    try:
        return list(ElementTree.parse(path).iter("testcase"))
    except (FileNotFoundError, ElementTree.ParseError):
        return None


def pytest_results(suite: str, cases: list[ElementTree.Element]) -> Iterator[Result]:
    # A test that fails and then fails in its teardown is reported twice.
    results: dict[str, Result] = {}
    for case in cases:
        name, skip = f"{suite}::{case.get('name')}", case.find("skipped")
        if case.find("failure") is not None or case.find("error") is not None:
            results[name] = Result(name, Outcome.FAILED)
        elif skip is not None:
            results[name] = Result(name, Outcome.SKIPPED, skip.get("message", ""))
        else:
            results[name] = Result(name, Outcome.PASSED)
    yield from results.values()


def cmocka_results(suite: str, output: str) -> Iterator[Result]:
    """cmocka has no reasons for skips, so the last line that a skipped test printed stands for one."""
    for section in output.split("[ RUN      ] ")[1:]:
        test, _, printed = section.partition("\n")
        verdict = re.search(rf"\[ +(OK|FAILED|SKIPPED) +\] {re.escape(test)}$", printed, re.MULTILINE)
        outcome = CMOCKA_OUTCOMES[verdict[1]] if verdict else Outcome.FAILED
        lines = printed[:verdict.start()].strip().splitlines() if verdict else []
        yield Result(f"{suite}::{test}", outcome, lines[-1] if lines else f"{suite}::{test} gives no reason")


def suite_results(folder: Path, case: ElementTree.Element) -> list[Result]:
    name = case.get("name", "")
    suite = f"{folder.name}: {name}"
    results = [*pytest_results(suite, read_cases(folder / f"results/{name}.xml") or []),
               *cmocka_results(suite, case.findtext("system-out", "") if name.startswith("unit/") else "")]
    if case.get("status") != "run":
        if not any(result.outcome is Outcome.FAILED for result in results):
            results.append(Result(f"{suite} (crashed, timed out or failed as a whole)", Outcome.FAILED))
    elif not results and not (folder / f"results/{name}.xml").exists():
        results.append(Result(suite, Outcome.PASSED))
    return results


def stage_results(folder: Path) -> list[Result]:
    cases = read_cases(folder / "results/ctest.xml")
    if cases is None:
        return [Result(f"{folder.name} (its build failed, or ctest did not finish)", Outcome.FAILED)]
    return [result for case in cases for result in suite_results(folder, case)]


def main(folders: list[str]) -> int:
    results = [result for folder in folders for result in stage_results(Path(folder))]
    reasons = Counter(result.reason for result in results if result.outcome is Outcome.SKIPPED)
    failures = [result.name for result in results if result.outcome is Outcome.FAILED]
    if reasons:
        print("\nSkipped:", *(f"{count:5}  {reason}" for reason, count in reasons.most_common()), sep="\n")
    if failures:
        print("\nFailed:", *(f"  {name}" for name in failures), sep="\n")
    if not results:
        print("\nNo test ran.")
    counts = Counter(result.outcome for result in results)
    print("\n" + ", ".join(f"{counts[outcome]} {outcome.value}" for outcome in Outcome))
    return 1 if failures or not results else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
