"""What -prof hotasm adds to the wall time of a whole JMH run: five one-second iterations, and as many to warm up."""
import subprocess
from pathlib import Path

from pairs import CACHE, ROOT, compare, cost_of


def run(folder: Path) -> None:
    class_path = f"{folder}:{CACHE}/jars/*:{ROOT}/build/share/hotasm/hotasm-jmh.jar"
    subprocess.run(["javac", "-cp", class_path, "-d", folder, *ROOT.glob("examples/jmh/src/**/*.java")], check=True)
    jmh = ["java", "-cp", class_path, "org.openjdk.jmh.Main", "columnFirst", "-wi", 5, "-i", 5]
    compare("Wall seconds of a JMH run", jmh, {"-prof hotasm": [*jmh, "-prof", "hotasm"]},
            lambda command: cost_of(command, folder).wall, rounds=3)
