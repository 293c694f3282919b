"""Runs each comparison in alternating pairs, and prints the ratio with its spread. Usage: bench.py [NAME...]"""
import importlib
import sys
import tempfile
import time
from pathlib import Path

# Those that have targets. The others run only by name.
DEFAULT = ("start", "million", "scale", "interrupts", "jmh", "parts", "stacks", "look_ahead")


def main() -> int:
    known = sorted(path.stem[len("bench_"):] for path in Path(__file__).parent.glob("bench_*.py"))
    unknown = [name for name in sys.argv[1:] if name not in known]
    if unknown:
        print(f"bench: there is no comparison {unknown[0]}; there are: {', '.join(known)}", file=sys.stderr)
        return 2
    for name in sys.argv[1:] or DEFAULT:
        start = time.monotonic()
        with tempfile.TemporaryDirectory(prefix="hotasm-bench-") as folder:
            importlib.import_module(f"bench_{name}").run(Path(folder))
        print(f"({name} took {time.monotonic() - start:.0f} s)\n", flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main())
