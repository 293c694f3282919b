"""Scores notes against evidence that hotasm did not produce. corpus_judge.py and library_judge.py add to it."""

from collections import defaultdict
from dataclasses import dataclass, field

from jvm_listing import TRAP, is_branch, says


@dataclass
class Score:
    """Notes are right or wrong. The places that the evidence names are found or missed."""

    right: int = 0
    wrong: list = field(default_factory=list)
    found: int = 0
    missed: list = field(default_factory=list)

    @property
    def notes(self):
        return self.right + len(self.wrong)

    @property
    def sites(self):
        return self.found + len(self.missed)


class Judge:
    def __init__(self):
        self.scores = defaultdict(Score)

    def notes(self, method, kind, is_right, unless=lambda each: False):
        for each in method.noted(kind):
            if unless(each):
                continue
            if is_right(each):
                self.scores[kind].right += 1
            else:
                self.scores[kind].wrong.append(method.describe(each))

    def sites(self, method, kind, is_site):
        for each in filter(is_site, method.code):
            if kind in each["kinds"]:
                self.scores[kind].found += 1
            else:
                self.scores[kind].missed.append(method.describe(each))

    def sequence(self, method, kind, is_site, before=0, after=0):
        """An idiom of one instruction that the evidence names, and a few around it."""
        self.sites(method, kind, is_site)
        self.notes(method, kind, lambda each: any(map(is_site, method.near(each, after, before))))

    def by_comments(self, method):
        """Judges the kinds that the JVM's comments and log name in any code."""
        self.by_traps(method)
        self.by_polls(method)
        self.by_calls(method)

    def by_traps(self, method):
        def trap_of(each):
            return each if TRAP in each["comment"] else method.slow_end(each, TRAP)

        def guards(branch, pattern, *reasons):
            return method.matches(branch, pattern) and set(reasons) & method.logged_reasons(trap_of(branch))

        def checks_range(each):
            return (guards(each, "unsigned_branch", "range_check", "predicate", "profile_predicate")
                    or is_branch(each) and method.logged_reasons(trap_of(each)) == {"range_check"})

        def checks_null(each):
            # One bytecode may have several traps, so this check is also told by its comparison.
            comparisons = [other for other in method.near(each, 6, 0) if method.matches(other, "comparison")]
            return (guards(each, "equality_branch", "null_check") and comparisons
                    and method.matches(comparisons[-1], "null_comparison"))

        def noted_reason(each):
            return each["kinds"].get("uncommon-trap", "").partition("(")[2][:-1]

        def has_logged_reason(each):
            reason = noted_reason(each).replace("_or_type_checked_inlining", "")
            return reason and any(reason in logged for logged in method.logged_reasons(trap_of(each)))

        def is_fused(each):
            # C2 joins two ifs, and changes the reason of their trap, after it has logged it. So the log cannot judge.
            return (noted_reason(each) in ("range_check", "unstable_fused_if")
                    and method.logged_reasons(trap_of(each)) == {"unstable_if"})

        self.sites(method, "uncommon-trap", trap_of)
        self.notes(method, "uncommon-trap", has_logged_reason, unless=is_fused)
        self.sites(method, "range-check", checks_range)
        self.notes(method, "range-check", lambda each: any(map(checks_range, method.near(each, 0, 3))),
                   unless=lambda each: any(map(is_fused, method.near(each, 0, 1))))
        faults = says("implicit exception")
        self.sites(method, "null-check", lambda each: faults(each) or checks_null(each))
        self.notes(method, "null-check", lambda each: faults(each) or any(map(checks_null, method.near(each, 0, 3))))

    def by_polls(self, method):
        is_poll = says("{poll", "SafepointBlob")
        polls = list(filter(is_poll, method.code))

        def loads_page(each):
            # C2 may load the page's address long before it reads the page.
            load = method.matches(each, "page_load")
            return load and any(poll["at"] > each["at"] and method.dialect.reads_through(poll, load[1])
                                for poll in polls)

        self.sites(method, "safepoint-poll", is_poll)
        self.notes(method, "safepoint-poll",
                   lambda each: any(map(is_poll, method.near(each, 1, 6))) or loads_page(each))

    def by_calls(self, method):
        # JDK 21 names only the blob that the barrier's stub is in.
        for stub in ("entry_barrier", "StubRoutines (final stubs)"):
            if any(map(says(stub), method.code)):
                self.sequence(
                    method,
                    "entry-barrier",
                    lambda each: says(stub)(each) or method.slow_end(each, stub),
                    before=method.dialect.barrier_set_up,
                    after=1,
                )
                break
        else:
            self.notes(method, "entry-barrier", lambda each: False)
        self.sequence(method, "stack-bang", lambda each: method.dialect.bangs_stack(method, each),
                      before=method.dialect.bang_set_up)
        self.sequence(
            method,
            "inline-cache",
            lambda each: each["at"] < method.compilation.verified_entry or method.dialect.sets_cache(method, each),
        )
        self.sites(method, "call", lambda each: each["flow"] == "call" and says("_call")(each))
        self.notes(method, "call", lambda each: says("_call")(each) or method.matches(each, "uncommented_transfer"))

    def table(self):
        rows = [
            f"{kind:15} precision {score.right:4}/{score.notes:<4} "
            f"recall {score.found:4}/{score.sites:<4}"
            for kind, score in sorted(self.scores.items())
        ]
        return "\n".join(rows)

    def faults(self):
        return "\n".join(
            f"{kind} {verdict}: {what}"
            for kind, score in sorted(self.scores.items())
            for verdict, cases in (("wrong", score.wrong), ("missed", score.missed))
            for what in cases
        )
