"""How far hotasm's reports are from the truth that the workloads print, with default options."""
import json
import statistics
import subprocess
from pathlib import Path
from typing import Any, Iterator

from pairs import CACHE, HOTASM, ROOT, Command

WORKLOADS = ROOT / "tests/workloads"
RUNS = 3


def jdks() -> Iterator[tuple[int, Path]]:
    for version in (8, 11, 17, 21, 25):
        homes = [*Path("/usr/lib/jvm").glob(f"*-{version}-*"), CACHE / f"jdk-{version}"]
        yield from [(version, home / "bin/java") for home in homes if (home / "bin/java").exists()][:1]


def profile(folder: Path, command: Command, *options: str) -> tuple[dict[str, int], Any]:
    words = [str(word) for word in (HOTASM, "run", "--format=json", "-o", "report.json", *options, "--", *command)]
    output = subprocess.run(words, cwd=folder, check=True, capture_output=True, text=True).stdout
    truth = {line.split()[1]: int(line.split()[2]) for line in output.splitlines() if line.startswith("truth ")}
    return truth, json.loads((folder / "report.json").read_text())


def weight(rows: Any, **fields: object) -> int:
    return sum(row["weight"][0] for row in rows if all(row[key] == value for key, value in fields.items()))


def errors(folder: Path, command: Command, table: str, *options: str) -> list[float]:
    """In points, for each name that has a truth."""
    truth, report = profile(folder, command, *options)
    found = {name: weight(report[table], name=name) for name in truth}
    return [100 * abs(found[name] / sum(found.values()) - truth[name] / sum(truth.values())) for name in truth]


def show(title: str, values: list[float], unit: str) -> None:
    print(f"  {title:44} {statistics.median(values):5.1f} {unit}  ({min(values):.1f} to {max(values):.1f})", flush=True)


def run(folder: Path) -> None:
    subprocess.run(["javac", "--release", "8", "-d", folder, *WORKLOADS.glob("*.java")], check=True)
    subprocess.run(["gcc", "-O2", "-g", WORKLOADS / "split.c", "-o", folder / "split"], check=True)
    print(f"Accuracy (median and range of {RUNS} runs)")
    splits: dict[str, Command] = {"split.c": ["./split"], **{f"Split, JDK {n}": [java, "Split"] for n, java in jdks()}}
    for name, command in splits.items():
        show(f"{name}: worst share", [max(errors(folder, command, "methods")) for _ in range(RUNS)], "points")
    for name in ("split.c", "Split, JDK 17"):
        worst = [max(errors(folder, splits[name], "methods", "--sampler=timer")) for _ in range(RUNS)]
        show(f"{name}, timer sampler: worst share", worst, "points")
    churn = ["java", "-XX:ReservedCodeCacheSize=4m", "Churn"]
    show("Churn: time misplaced", [sum(errors(folder, churn, "innermost")) / 2 for _ in range(RUNS)], "%")
    shares = []
    for _ in range(RUNS):
        report = profile(folder, ["java", "Chase"], "--method=Chase::walk")[1]
        listed = [each for region in report["regions"] for each in region["instructions"] if each["frames"]]
        on_line = sum(each["blamed"][0] for each in listed if each["frames"][0]["method"] == "Chase::load")
        shares.append(100 * on_line / sum(region["samples"][0] for region in report["regions"]))
    show("Chase: the walk's share on the hot line", shares, "%")
