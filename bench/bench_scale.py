"""hotasm's own time and memory, to record and report, with ten times the samples, the methods or the threads."""
import statistics
from pathlib import Path

from pairs import HOTASM, ROUNDS, Command, alternate, build, call, cost_of, heading, peak_megabytes, ratios, show

FUNCTIONS = 10_000
# Milliseconds, functions and threads. Ten times the methods or threads come with ten times the samples too.
SIZES = {
    "samples": ((400, 10, 2), (4000, 10, 2)),
    "methods": ((200, FUNCTIONS // 10, 1), (2000, FUNCTIONS, 1)),
    "threads": ((300, 10, 500), (3000, 10, 5000)),
}


def build_workload(folder: Path) -> None:
    names = [f"function_{number}" for number in range(FUNCTIONS)]
    bodies = [f"void {name}(void) {{ for (int i = 0; i < 40000; i++) {{}} }}\n" for name in names]
    (folder / "functions.c").write_text("".join(bodies) + f"void (*const functions[])(void) = {{{','.join(names)}}};")
    call(["gcc", "-O0", "-g", "-c", "functions.c"], folder)
    build(folder, "spread", "functions.o")


def run(folder: Path) -> None:
    def own_seconds(command: Command) -> float:
        return cost_of(command, folder).cpu - float((folder / "own").read_text())

    build_workload(folder)
    rounds = (ROUNDS + 1) // 2
    heading("hotasm's CPU time to record at 50 kHz and report, after over before", rounds)
    # Without the kernel, whose symbols are a fixed cost that would hide the growth.
    commands = {name: {size: [HOTASM, "run", "-e", "cpu-clock:u", "-F", 50_000, "--", "./spread", *arguments]
                       for size, arguments in zip(("small", "large"), pair)} for name, pair in SIZES.items()}
    for name, pair in commands.items():
        seconds = alternate(pair, own_seconds, rounds)
        show(f"ten times the {name}, from {statistics.median(seconds['small']):.2f} s",
             ratios(seconds["large"], seconds["small"]), at_most=12)
    peaks = {size: (peak_megabytes(command, folder), peak_megabytes([HOTASM, "report"], folder))
             for size, command in commands["samples"].items()}
    print("Peak memory with ten times the samples, after over before (one pair)")
    for step, large, small in zip(("run", "report"), peaks["large"], peaks["small"]):
        show(f"{step}, from {small:.0f} MB", [large / small])
