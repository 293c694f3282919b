"""How far look-ahead gets in real programs, what it costs, and whether its estimate of misses agrees with the clock."""
from collections import Counter
from pathlib import Path

from bench_javac import unpack_job
from bench_stacks import QUERY
from pairs import HOTASM, JDK, PROGRAMS, ROOT, Command, call, heading, report_of, show

SECONDS = 15
WALKS = 100
RUN_LIMIT = 20
LIBRARIES = ("h2", "jackson-core", "jackson-databind", "jackson-annotations")
JARS = ":".join(f"/usr/share/java/{name}.jar" for name in LIBRARIES)
PYTHON = f"""
import collections, re, time
words, end = [f"word{{i * 7919 % 1009}}" for i in range(5000)], time.process_time() + {SECONDS}
while time.process_time() < end:
    counts = collections.Counter(re.sub("[0-4]", "x", word).upper() for word in words)
    sorted((count / 7.0, word) for word, count in counts.items())
"""


def show_program(folder: Path, name: str, command: Command) -> None:
    """The budget allows a run only a few dozen walks, so runs are repeated until they have enough between them."""
    def recorded_size(*options: str) -> float:
        call([HOTASM, "record", *options, "--", *command], folder)
        return (folder / "profile.hotasm").stat().st_size

    without = recorded_size("--no-look-ahead")
    sizes, costs, stops, walks, reached = [], [], Counter(), 0, 0
    while walks < WALKS and len(sizes) < RUN_LIMIT:
        sizes.append(recorded_size() / without)
        report = report_of(folder, "--skip-asm")
        seen = report["look_ahead"]
        costs.append(100 * seen["cpu_time"] / report["events"][0]["weight"])
        stops += Counter(seen["stops"])
        walks, reached = walks + seen["walks"], reached + seen["reached"]
    print(f"{name}: {walks} walks in {len(sizes)} runs; early stops: {dict(stops.most_common()) or 'none'}")
    show("percent that reach 10,000 or a system call", [100 * reached / walks], at_least=90)
    show("percent of the program's CPU time", costs, at_most=1)
    show("size of the recording, over one without", sizes, at_most=1.2)


def show_misses(folder: Path) -> None:
    """If the estimate is right, each miss that it counts adds the same time, however often the branch is taken."""
    def time_and_misses(threshold: int) -> tuple[float, float]:
        call([HOTASM, "record", "--", "./known", "toss", 1, threshold], folder)
        report = report_of(folder, "--window=measured", "--method=toss")
        seen = [each["observed"] for each in report["regions"][0]["instructions"] if each["observed"]]
        return report["events"][0]["weight"] / report["ops"] / 1000, max(each["mispredicted"] or 0 for each in seen)

    call(["gcc", "-O2", f"-I{ROOT}/include", ROOT / "tests/programs/known.c", "-o", "known"], folder)
    runs = {threshold: [(time_and_misses(0)[0], *time_and_misses(threshold)) for _ in range(3)]
            for threshold in (8, 16, 32, 64, 112)}
    heading("Nanoseconds that a random branch adds for each estimated miss, beside one that is never taken", 3)
    for threshold, pairs in runs.items():
        show(f"taken {100 * threshold / 128:.0f}%, {100 * pairs[0][2]:.0f}% missed",
             [(time - never) / misses for never, time, misses in pairs])


def run(folder: Path) -> None:
    sources = PROGRAMS / "Libraries.java", ROOT / "tests/programs/Known.java"
    call([JDK / "bin/javac", "-cp", JARS, "-d", folder, *sources], folder)
    java = [JDK / "bin/java", "-cp", f"{JARS}:{folder}"]
    programs: dict[str, Command] = {
        "HashMap.merge": [*java, "Known", "merge", SECONDS], "Jackson": [*java, "Libraries", "jackson", SECONDS],
        "H2": [*java, "Libraries", "h2", SECONDS], "javac": unpack_job(folder)[0],
        "sqlite3": ["sqlite3", ":memory:", QUERY], "CPython": ["/usr/bin/python3", "-c", PYTHON]}
    for name, command in programs.items():
        show_program(folder, name, command)
    show_misses(folder)
