"""What call stacks and the times of threads cost, and whether the stacks agree with perf's and async-profiler's."""
import math
import re
import statistics
from collections import Counter
from pathlib import Path
from typing import Iterable

from bench_javac import async_profiler, unpack_job, with_flags
from pairs import (HOTASM, ROOT, ROUNDS, alternate, build, call, cost_of, heading, peak_megabytes, ratios, report_of,
                   show)

QUERY = ("with recursive n(i) as (select 1 union all select i + 1 from n where i < 30000000) "
         "select count(distinct i * 7919 % 100003) from n")
Stacks = Iterable[tuple[list[str], int]]


def folded(text: str) -> Stacks:
    return [(frames.split(";"), int(count)) for frames, count in (line.rsplit(" ", 1) for line in text.splitlines())]


def perfs_stacks(folder: Path) -> Stacks:
    text = call(["perf", "script", "-F", "ip,sym", "--no-inline"], folder)
    return [(re.findall(r"^\s*[0-9a-f]+ (.*)$", sample, re.M), 1) for sample in text.strip().split("\n\n")]


def inclusive(stacks: Stacks, root: str) -> Counter[str]:
    """Counts the samples under `root` that have each function. async-profiler writes a/B.c for a.B::c."""
    counts: Counter[str] = Counter()
    for frames, count in stacks:
        names = {frame.replace("/", ".").replace("::", ".") for frame in frames}
        counts.update(dict.fromkeys(names if root in names else (), count))
    return counts


def show_agreement(ours: Stacks, theirs: Stacks, root: str, pattern: str) -> None:
    sides = inclusive(ours, root), inclusive(theirs, root)
    errors, points = [], []
    for name in sides[0].keys() | sides[1].keys():
        first, second = (side[name] / side[root] for side in sides)
        mean = (first + second) / 2
        if re.match(pattern, name) and 0.02 < mean < 0.98:
            points.append(100 * abs(first - second))
            errors.append(abs(first - second) / math.sqrt(mean * (1 - mean) * sum(1 / side[root] for side in sides)))
    print(f"  inclusive shares of {len(points)} functions beside the peer's, in one run under both (median and range)")
    show("points apart", points)
    show("standard errors apart", errors)


def show_whole(folder: Path) -> None:
    stacks = report_of(folder)["stacks"]
    show("percent whole (the last run)", [100 * stacks["whole"] / (stacks["whole"] + stacks["broken"])], at_least=99)


def run_javac(folder: Path) -> None:
    javac, _ = unpack_job(folder)
    commands = {"hotasm -g": [HOTASM, "record", "-g", "--", *javac], "plain": javac,
                "async-profiler": with_flags(javac, async_profiler(folder))}
    seconds = alternate(commands, lambda command: cost_of(command, folder).cpu)
    heading(f"CPU time of javac, profiler included, over a plain run's {statistics.median(seconds['plain']):.1f} s",
            ROUNDS)
    for name in ("hotasm -g", "async-profiler"):
        show(name, ratios(seconds[name], seconds["plain"]))
    show("hotasm -g over async-profiler", ratios(seconds["hotasm -g"], seconds["async-profiler"]), at_most=1)
    show_whole(folder)
    call([HOTASM, "record", "-g", "--", *commands["async-profiler"]], folder)
    show_agreement(folded(call([HOTASM, "report", "--format=folded"], folder)),
                   folded((folder / "async.txt").read_text()), "com.sun.tools.javac.main.JavaCompiler.compile",
                   r"com\.sun\.[^/]*$")


def run_native(folder: Path) -> None:
    timed = ["time", "-f", "%U %S", "-o", "own", "sqlite3", ":memory:", QUERY]
    perf = ["perf", "--buildid-dir", folder / "cache"]
    commands = {"hotasm": [HOTASM, "record", "-g", "--", *timed],
                "perf": [*perf, "record", "-F", 997, "--call-graph", "dwarf", "--", *timed]}
    reports: dict[object, list[object]] = {HOTASM: [HOTASM, "report"],
                                           "perf": [*perf, "report", "--stdio", "--no-inline"]}

    def own_cost(command: list) -> float:
        recording = cost_of(command, folder).cpu - sum(map(float, (folder / "own").read_text().split()))
        return recording + cost_of(reports[command[0]], folder).cpu

    seconds = alternate(commands, lambda command: own_cost(list(command)))
    heading(f"Recording and reporting sqlite3, beside perf's DWARF: {statistics.median(seconds['perf']):.2f} s", ROUNDS)
    show("share of its CPU time", ratios(seconds["hotasm"], seconds["perf"]), at_most=0.2)
    show("share of its bytes", [(folder / "profile.hotasm").stat().st_size / (folder / "perf.data").stat().st_size],
         at_most=0.01)
    show_whole(folder)
    call([*commands["perf"][:-len(timed)], *commands["hotasm"]], folder)
    show_agreement(folded(call([HOTASM, "report", "--format=folded"], folder)), perfs_stacks(folder), "sqlite3_step",
                   r"sqlite3[A-Z_]")


def run_memory(folder: Path) -> None:
    call(["gcc", "-O2", "-pthread", ROOT / "tests/programs/paths/paths.c", "-o", "paths"], folder)
    sizes = []
    for rounds in (1000, 300000):
        call([HOTASM, "record", "-g", "-F", 4999, "--", "./paths", 100, rounds], folder)
        sizes.append((report_of(folder)["events"][0]["samples"], peak_megabytes([HOTASM, "report"], folder)))
    (few, small), (many, large) = sizes
    print(f"Reporting {many:,} samples, nearly each with another stack of 100 frames (one run)")
    show("bytes of memory for each", [(large - small) * 2**20 / (many - few)], at_most=1000)


def run_switches(folder: Path) -> None:
    rally = build(folder, "rally")

    def seconds_a_switch(command: list) -> float:
        seconds, switches = call(command, folder).split()
        return float(seconds) / int(switches)

    idle, busy = seconds_a_switch([rally, 0]), seconds_a_switch([rally, 5000])
    command = [rally, round(5000 * (1e-5 - idle) / (busy - idle))]
    commands = {"plain": command, "hotasm": [HOTASM, "record", "--", *command],
                "floor": [build(folder, "idle_sampler"), 997, *command]}
    times = alternate(commands, lambda each: seconds_a_switch(list(each)))
    heading(f"A program that switches {1 / statistics.median(times['plain']):,.0f} times a second", ROUNDS)
    is_coarse = any(note["code"] == "coarse-thread-times" for note in report_of(folder)["diagnostics"])
    show(f"its wall time, with {'coarse' if is_coarse else 'exact'} times of threads",
         ratios(times["hotasm"], times["plain"]), at_most=None if is_coarse else 1.03)
    show("floor: under an idle sampler", ratios(times["floor"], times["plain"]))


def run(folder: Path) -> None:
    for part in (run_native, run_memory, run_switches, run_javac):
        part(folder)
