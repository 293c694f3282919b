"""
What each kind of note must score. A share's floor is 1 to 7 points under the lowest that was measured, with the flags
that mimic other processors too, and a count's floor is about half of the lowest. docs/performance.md has them.
"""

from typing import NamedTuple


class Floor(NamedTuple):
    precision: int  # In percent.
    recall: int
    notes: int  # The fewest notes that must have been judged.
    sites: int  # The fewest places that the evidence must have named.


CORPUS_FLOORS = {
    "allocation": Floor(precision=97, recall=90, notes=95, sites=80),
    "array-element": Floor(precision=97, recall=95, notes=100, sites=32),
    "array-length": Floor(precision=95, recall=95, notes=30, sites=6),
    "atomic": Floor(precision=95, recall=95, notes=18, sites=4),
    "call": Floor(precision=97, recall=96, notes=470, sites=180),
    "division": Floor(precision=95, recall=95, notes=4, sites=4),
    "entry-barrier": Floor(precision=97, recall=97, notes=160, sites=80),
    "fence": Floor(precision=95, recall=95, notes=8, sites=2),
    "field": Floor(precision=97, recall=90, notes=80, sites=45),
    "gc-barrier": Floor(precision=95, recall=86, notes=270, sites=35),
    "inline-cache": Floor(precision=97, recall=97, notes=100, sites=100),
    "monitor": Floor(precision=97, recall=95, notes=250, sites=215),
    "null-check": Floor(precision=97, recall=94, notes=65, sites=60),
    "range-check": Floor(precision=97, recall=95, notes=80, sites=44),
    "safepoint-poll": Floor(precision=97, recall=97, notes=420, sites=170),
    "spill": Floor(precision=95, recall=95, notes=8, sites=8),
    "stack-bang": Floor(precision=97, recall=97, notes=50, sites=50),
    "type-check": Floor(precision=95, recall=87, notes=115, sites=65),
    "uncommon-trap": Floor(precision=97, recall=97, notes=200, sites=200),
}
LIBRARY_FLOORS = {
    "allocation": Floor(precision=97, recall=97, notes=1050, sites=90),
    "array-element": Floor(precision=95, recall=95, notes=175, sites=55),
    "array-length": Floor(precision=95, recall=95, notes=65, sites=45),
    "atomic": Floor(precision=97, recall=97, notes=70, sites=70),
    "call": Floor(precision=97, recall=96, notes=1050, sites=750),
    "division": Floor(precision=95, recall=95, notes=8, sites=8),
    "entry-barrier": Floor(precision=97, recall=97, notes=95, sites=48),
    "fence": Floor(precision=97, recall=97, notes=75, sites=75),
    "field": Floor(precision=96, recall=95, notes=515, sites=375),
    "gc-barrier": Floor(precision=95, recall=97, notes=3250, sites=225),
    "inline-cache": Floor(precision=97, recall=97, notes=155, sites=155),
    "monitor": Floor(precision=96, recall=97, notes=1200, sites=70),
    "null-check": Floor(precision=97, recall=97, notes=185, sites=175),
    "range-check": Floor(precision=97, recall=97, notes=175, sites=90),
    "safepoint-poll": Floor(precision=99, recall=97, notes=310, sites=125),
    "spill": Floor(precision=97, recall=96, notes=710, sites=220),
    "stack-bang": Floor(precision=97, recall=97, notes=48, sites=48),
    "type-check": Floor(precision=94, recall=95, notes=200, sites=70),
    "uncommon-trap": Floor(precision=96, recall=97, notes=1020, sites=1040),
}

# The kinds that have no floor, each with the reason and with the test that covers it.
NOT_JUDGED = {
    "symbol": ("It names a variable of native code, which Java does not have.",
               "test_explain.py::test_native_code_has_notes"),
    "constant": ("The JVM's listing names constants in other words.",
                 "test_look_ahead.py::test_constants_in_java_are_named"),
    "not-inlined": ("It gives a reason, of which the JVM's listing has nothing.",
                    "test_jit_decisions.py::test_each_decision_has_its_reason"),
    "chain": ("it is a fact of a loop, and no idiom",
              "test_findings_views.py::test_chain_is_marked_and_needs_no_llvm_mca"),
    "finding": ("it only leads to a finding",
                "test_html_findings.py::test_chain_has_a_picture_of_its_links_which_are_marked"),
    "observed": ("It gives figures, and only the page has it as a note.",
                 "test_html_findings.py::test_call_has_a_picture_of_its_targets"),
    "comment": ("It is the JVM's own comment, which is the judge's evidence.",
                "test_import_hotspot.py::test_hex_becomes_instructions_with_each_comment_at_its_own"),
}


def floors_of_one_jdk(floors, version):
    """These tests make fewer runs, and old JDKs score lower. Only a JDK that has Epsilon can judge barriers."""
    absent = ["entry-barrier"] * (version < 21) + ["gc-barrier"] * (version == 8)
    return {
        kind: Floor(floor.precision - 5, floor.recall - 7, floor.notes // 4 or 1, floor.sites // 4 or 1)
        for kind, floor in floors.items()
        if kind not in absent
    }


def shortfalls(judge, floors):
    """Returns, by kind, what keeps it from passing. A kind that was scored and has no floor does not pass."""
    found = {kind: ["no floor"] for kind, score in judge.scores.items() if kind not in floors and score.notes}
    for kind, floor in floors.items():
        score = judge.scores[kind]
        is_met = {
            "precision": 100 * score.right >= floor.precision * score.notes,
            "recall": 100 * score.found >= floor.recall * score.sites,
            "notes": score.notes >= floor.notes,
            "sites": score.sites >= floor.sites,
        }
        if not all(is_met.values()):
            found[kind] = [name for name in is_met if not is_met[name]]
    return found
