"""Runs each comparison in alternating pairs, and prints the ratio with its spread. Usage: bench.py [NAME...]"""
import importlib
import sys
import tempfile
from pathlib import Path


def main() -> int:
    known = sorted(path.stem[len("bench_"):] for path in Path(__file__).parent.glob("bench_*.py"))
    unknown = [name for name in sys.argv[1:] if name not in known]
    if unknown:
        print(f"bench: there is no comparison {unknown[0]}; there are: {', '.join(known)}", file=sys.stderr)
        return 2
    for name in sys.argv[1:] or known:
        with tempfile.TemporaryDirectory(prefix="hotasm-bench-") as folder:
            importlib.import_module(f"bench_{name}").run(Path(folder))
    return 0


if __name__ == "__main__":
    sys.exit(main())
