"""Paired measurement: a machine's speed drifts, so only ratios of neighbouring runs mean anything."""
import json
import os
import resource
import statistics
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Callable, Mapping, NamedTuple, Optional, Sequence, TypeVar

ROOT = Path(__file__).resolve().parents[1]
HOTASM = ROOT / "build/bin/hotasm"
PROGRAMS = ROOT / "bench/programs"
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "hotasm"
JDK = next(Path("/usr/lib/jvm").glob("java-17-openjdk-*"))
ROUNDS = int(os.environ.get("HOTASM_BENCH_ROUNDS", "5"))

Command = Sequence[object]
Result = TypeVar("Result")


class Cost(NamedTuple):
    cpu: float  # Of the command and all that it started, in seconds.
    wall: float


def call(command: Command, folder: Path, output: int = subprocess.PIPE) -> str:
    result = subprocess.run([str(word) for word in command], cwd=folder, stdin=subprocess.DEVNULL, stdout=output,
                            stderr=subprocess.PIPE, text=True, errors="replace")
    if result.returncode:
        raise SystemExit(f"bench: {command[0]} failed:\n{result.stderr}")
    return result.stdout


def cost_of(command: Command, folder: Path) -> Cost:
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic()
    call(command, folder, subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return Cost(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, time.monotonic() - start)


def peak_megabytes(command: Command, folder: Path) -> float:
    """A child's peak starts at its parent's size, so the parent is a small program."""
    call(["time", "-f", "%M", "-o", "peak", *command], folder, subprocess.DEVNULL)
    return int((folder / "peak").read_text()) / 1024


def report_of(folder: Path, *arguments: object) -> Any:
    return json.loads(call([HOTASM, "report", "--format=json", *arguments], folder))


def build(folder: Path, name: str, *arguments: object) -> Path:
    """A C program of bench/programs."""
    call(["gcc", "-O2", "-g", "-pthread", PROGRAMS / f"{name}.c", *arguments, "-o", name], folder)
    return folder / name


def alternate(commands: Mapping[str, Command], measure: Callable[[Command], Result],
              rounds: int = ROUNDS) -> dict[str, list[Result]]:
    """Each round runs every command once, in an order that is reversed from round to round."""
    results: dict[str, list[Result]] = {name: [] for name in commands}
    for round_number in range(rounds):
        for name in reversed(list(commands)) if round_number % 2 else commands:
            results[name].append(measure(commands[name]))
    return results


def cpu_beside(command: Command, folder: Path, plain: Command, plain_folder: Path) -> float:
    """The ratio of their CPU times. They run at the same time, and so meet the same speed of the machine."""
    def cpu_of(command: Command, folder: Path) -> float:
        call(["time", "-f", "%U %S", "-o", "cpu", *command], folder, subprocess.DEVNULL)
        return sum(map(float, (folder / "cpu").read_text().split()))
    with ThreadPoolExecutor() as pool:
        base = pool.submit(cpu_of, plain, plain_folder)
        return cpu_of(command, folder) / base.result()


def ratios(values: Sequence[float], bases: Sequence[float]) -> list[float]:
    return [value / base for value, base in zip(values, bases)]


def show(name: str, values: Sequence[float], at_least: Optional[float] = None, at_most: Optional[float] = None) -> None:
    """The median, the range, and whether the median meets its target."""
    median = statistics.median(values)
    line = f"  {name:44} {median:8.3f}" + (f"  ({min(values):.3f} to {max(values):.3f})" if len(values) > 1 else "")
    bounds = [f"{words} {bound:g}" for words, bound in (("at least", at_least), ("at most", at_most)) if bound]
    is_met = (at_least is None or median >= at_least) and (at_most is None or median <= at_most)
    print(f"{line:78} {'met' if is_met else 'MISSED'}: {', '.join(bounds)}" if bounds else line, flush=True)


def heading(title: str, rounds: int) -> None:
    print(f"{title} (median and range of {rounds} pairs)", flush=True)


def compare(title: str, plain: Command, others: dict[str, Command], measure: Callable[[Command], float],
            rounds: int = ROUNDS) -> None:
    measure(plain)  # Fills the page cache.
    results = alternate({"plain": plain, **others}, measure, rounds)
    heading(f"{title}, over a plain run's {statistics.median(results['plain']):.3g}", rounds)
    for name in others:
        show(name, ratios(results[name], results["plain"]))
