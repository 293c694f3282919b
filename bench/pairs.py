"""Paired measurement: a machine's speed drifts, so only ratios of neighbouring runs mean anything."""
import os
import resource
import statistics
import subprocess
import time
from pathlib import Path
from typing import Callable, NamedTuple, Sequence

ROOT = Path(__file__).resolve().parents[1]
HOTASM = ROOT / "build/bin/hotasm"
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "hotasm"
ROUNDS = int(os.environ.get("HOTASM_BENCH_ROUNDS", "7"))

Command = Sequence[object]


class Cost(NamedTuple):
    cpu: float  # Of the command and all that it started, in seconds.
    wall: float


def cost_of(command: Command, folder: Path) -> Cost:
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic()
    result = subprocess.run([str(word) for word in command], cwd=folder, stdout=subprocess.DEVNULL,
                            stderr=subprocess.PIPE, text=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if result.returncode:
        raise SystemExit(f"bench: {command[0]} failed:\n{result.stderr}")
    return Cost(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, time.monotonic() - start)


def compare(title: str, plain: Command, others: dict[str, Command], measure: Callable[[Command], float],
            rounds: int = ROUNDS) -> None:
    """Each round runs every command once, in an order that is reversed from round to round."""
    commands = {"plain": plain, **others}
    measure(plain)  # Fills the page cache.
    results: dict[str, list[float]] = {name: [] for name in commands}
    for round_number in range(rounds):
        for name in reversed(commands) if round_number % 2 else commands:
            results[name].append(measure(commands[name]))
    print(f"{title} (plain: {statistics.median(results['plain']):.3g}; median and range of {rounds} pairs)")
    for name in others:
        ratios = [value / base for value, base in zip(results[name], results["plain"])]
        print(f"  {name:24} {statistics.median(ratios):.3f}  ({min(ratios):.3f} to {max(ratios):.3f})", flush=True)
