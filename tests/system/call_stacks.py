"""Reads the stacks of a recording, and judges those of the programs in tests/programs/paths."""
import re
from collections import Counter

STEP_OR_LEAF = re.compile(r"\b(step|leaf)_<?(\d)")


def folded(lab, *arguments):
    lines = [line.rsplit(" ", 1) for line in lab.hotasm("report", "--format", "folded", *arguments).stdout.splitlines()]
    stacks = Counter({tuple(frames.split(";")): int(count) for frames, count in lines})
    assert len(stacks) == len(lines), "a stack has two lines"
    return stacks


def share_with(stacks, pattern):
    """The share of the stacks whose frames, joined by semicolons, match."""
    return sum(count for frames, count in stacks.items() if re.search(pattern, ";".join(frames))) / stacks.total()


def whole_share(report):
    return report["stacks"]["whole"] / report.total


def assert_paths_are_right(stacks, depth, start):
    """A stack with a leaf must begin with `start`, and have `depth` steps whose checksum is the leaf's number."""
    verdicts = Counter()
    wrong = Counter()
    for frames, count in stacks.items():
        found = [match.groups() for match in map(STEP_OR_LEAF.search, frames) if match]
        kinds = [kind for kind, _ in found]
        if "leaf" not in kinds:
            continue
        found = found[:kinds.index("leaf") + 1]
        checksum = 0
        for _, number in found[:-1]:
            checksum = (checksum * 2 + int(number)) % 5
        is_right = len(found) == depth + 1 and checksum == int(found[-1][1]) and re.match(start, ";".join(frames))
        verdicts[bool(is_right)] += count
        if not is_right:
            wrong[len(found), frames[:3], frames[-3:]] += count
    print(f"{verdicts[True]} right of {verdicts.total()}")
    assert verdicts.total() > 100, stacks.total()
    assert verdicts[True] >= 0.99 * verdicts.total(), (verdicts, wrong.most_common(5))
