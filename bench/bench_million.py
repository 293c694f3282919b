"""A million samples, taken at 50 kHz with every core busy: how many are lost, their size, and their report."""
import os
import re
import statistics
from pathlib import Path

from pairs import (HOTASM, ROOT, ROUNDS, Command, alternate, build, call, cost_of, heading, peak_megabytes, ratios,
                   report_of, show)

SAMPLES = 1_000_000
RATE = 50_000


def busy_cores(seconds: float) -> list[object]:
    """`seconds` is the CPU time of all together."""
    cores = len(os.sched_getaffinity(0))
    return ["sh", "-c", f"./split {seconds / cores} & " * cores + "wait"]


def show_losses(folder: Path) -> None:
    """The machine's interrupts decide these, and change from second to second. So the runs are short, and many."""
    def percent_lost(sampler: Command) -> float:
        call([*sampler, *busy_cores(2)], folder)
        if sampler[0] != HOTASM:
            return float((folder / "lost").read_text())
        event = report_of(folder)["events"][0]
        return 100 * event["lost"] / (event["samples"] + event["lost"])
    samplers = {"hotasm": [HOTASM, "record", "-F", RATE, "--"], "floor": [build(folder, "idle_sampler"), RATE]}
    losses = alternate(samplers, percent_lost, 5 * ROUNDS)
    heading(f"Percent of samples lost at {RATE:,} Hz, with every core busy", 5 * ROUNDS)
    show("hotasm", losses["hotasm"], at_most=statistics.median(losses["floor"]) + 0.1)
    show("floor: an idle sampler", losses["floor"])


def show_recording(folder: Path, name: str, at_rate: str) -> None:
    event = report_of(folder, name)["events"][0]
    print(f"{event['samples']:,} samples at {at_rate}, with every core busy (one run)")
    due = event["samples"] + event["lost"]
    show("hotasm: percent lost to a full buffer", [100 * (event["lost"] - event["not_taken"]) / due], at_most=0.1)
    show("hotasm: bytes a sample, of the whole file", [(folder / name).stat().st_size / event["samples"]], at_most=5)


def show_perf_recording(folder: Path) -> None:
    of_event = call(["perf", "report", "--stats"], folder).rsplit("stats:", 1)[1]
    samples = int(re.findall(r"\bSAMPLE events: +(\d+)", of_event)[0])
    show("perf: bytes a sample", [(folder / "perf.data").stat().st_size / samples])


def run(folder: Path) -> None:
    call(["gcc", "-O2", "-g", ROOT / "tests/workloads/split.c", "-o", "split"], folder)
    show_losses(folder)
    workload = busy_cores(SAMPLES / RATE)
    perf = ["perf", "--buildid-dir", folder / "cache"]
    call([HOTASM, "record", "-o", "usual.hotasm", "--", *workload], folder)
    show_recording(folder, "usual.hotasm", "the default rate")
    call([HOTASM, "record", "-F", RATE, "--", *workload], folder)
    call([*perf, "record", "-o", "perf.data", "-F", RATE, "--", *workload], folder)
    show_recording(folder, "profile.hotasm", f"{RATE:,} Hz")
    show_perf_recording(folder)

    commands = {"hotasm": [HOTASM, "report"], "alone": ["env", "PATH=/nowhere", HOTASM, "report"],
                "perf": [*perf, "annotate", "--stdio"]}
    peaks = {name: peak_megabytes(command, folder) for name, command in commands.items()}
    walls = alternate(commands, lambda command: cost_of(command, folder).wall)
    heading(f"Their report, beside perf annotate's {statistics.median(walls['perf']):.2f} s and {peaks['perf']:.0f} MB",
            ROUNDS)
    show("times faster", ratios(walls["perf"], walls["hotasm"]), at_least=40)
    show("times faster, where there is no llvm-mca", ratios(walls["perf"], walls["alone"]), at_least=40)
    show("share of its memory", [peaks["hotasm"] / peaks["perf"]], at_most=0.333)
    show("share of its memory, without llvm-mca's", [peaks["alone"] / peaks["perf"]], at_most=0.333)
