"""What it takes to record a program that does nothing."""
import statistics
from pathlib import Path

from pairs import HOTASM, ROUNDS, alternate, cost_of, heading, ratios, show


def run(folder: Path) -> None:
    rounds = 3 * ROUNDS
    commands = {"hotasm": [HOTASM, "record", "--", "true"],
                "perf": ["perf", "--buildid-dir", folder / "cache", "record", "true"]}
    walls = alternate(commands, lambda command: cost_of(command, folder).wall, rounds)
    heading(f"Wall time of record -- true, over perf's {statistics.median(walls['perf']):.2f} s", rounds)
    show("hotasm", ratios(walls["hotasm"], walls["perf"]), at_most=0.1)
