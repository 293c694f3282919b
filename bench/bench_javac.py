"""What profiling adds to the CPU time of javac, as it compiles the JDK's java.util."""
import json
import subprocess
import zipfile
from pathlib import Path

from pairs import HOTASM, compare, cost_of

JDK = next(Path("/usr/lib/jvm").glob("java-17-openjdk-*"))


def unpack_job(folder: Path) -> tuple:
    """The command, and its files."""
    with zipfile.ZipFile(JDK / "lib/src.zip") as sources:
        names = [name for name in sources.namelist() if name.startswith("java.base/java/util/")]
        sources.extractall(folder, names)
    files = [name for name in names if name.endswith(".java")]
    (folder / "files").write_text("\n".join(files))
    return [JDK / "bin/javac", "-nowarn", "--patch-module", "java.base=java.base", "-d", "classes", "@files"], files


def run(folder: Path) -> None:
    javac, files = unpack_job(folder)
    compare(f"CPU seconds of javac on {len(files)} files, profiler included", javac, {
        "hotasm record": [HOTASM, "record", "--", *javac],
        "hotasm run": [HOTASM, "run", "--", *javac],
        "perf record": ["perf", "record", "-F", "997", "--no-buildid-cache", "--", *javac],
    }, lambda command: cost_of(command, folder).cpu)
    report = json.loads(subprocess.check_output([HOTASM, "report", "--format=json"], cwd=folder))
    unknown = sum(row["samples"][0] for row in report["sources"] if row["kind"] == "unknown")
    print(f"  unknown code: {unknown} of {report['events'][0]['samples']} samples")
