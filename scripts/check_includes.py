"""Checks the include rule of docs/architecture.md. Usage: check_includes.py [ROOT]"""
import os
import re
import sys
from fnmatch import fnmatch
from pathlib import Path

# Each may include itself and the rows above it, but not what shares its row.
LAYERS = [["base"], ["isa"], ["recording"], ["formats"], ["capture"], ["collect", "import"],
          ["profile"], ["analyze"], ["view"], ["cli"], ["manual"]]
ROW = {layer: number for number, row in enumerate(LAYERS) for layer in row}
# A report depends on its recording alone.
REPORTING = {"profile", "analyze", "view"}
RECORDING_ONLY = {"formats", "capture", "collect", "import"}

# What runs in another process, and all that it may include besides its own folder.
SHARED_LAYOUT = "src/*_layout.h"
GUESTS = {"agents/*": ["agents/common/*", SHARED_LAYOUT],
          "bpf/*": [SHARED_LAYOUT],
          "include/*": [],
          "plugins/hsdis/*": ["src/base/*", "src/isa/*", "src/collect/setup/hsdis_mark.h"]}

SEARCH_PATH = ["src", "agents", "include"]
INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)')


def own_folder(path):
    return path.parts[:min(2, len(path.parts) - 1)]


def layer_fault(source, header):
    if header.parts[0] != "src":
        return "src includes nothing from outside it"
    ours, theirs = source.parts[1], header.parts[1]
    if ours not in ROW or theirs not in ROW:
        return f"src/{theirs if ours in ROW else ours} is no layer; give it its place in {Path(__file__).name}"
    if ours != theirs and ROW[theirs] >= ROW[ours]:
        return f"{theirs} is not above {ours}"
    if ours in REPORTING and theirs in RECORDING_ONLY:
        return f"{ours} works from the recording alone"
    return None


def fault(source, header):
    """Why the one may not include the other, or None."""
    if fnmatch(source, SHARED_LAYOUT) and not fnmatch(header, SHARED_LAYOUT):
        return "agents include this layout header, so it must stand alone"
    if source.parts[0] == "src":
        return layer_fault(source, header)
    allowed = next((headers for glob, headers in GUESTS.items() if fnmatch(source, glob)), [])
    if own_folder(source) == own_folder(header) or any(fnmatch(header, glob) for glob in allowed):
        return None
    return "besides its own folder, it may include " + (", ".join(allowed) or "nothing")


def project_includes(root, source):
    """Line numbers and headers, searched for as the compiler does. The system's are left out."""
    for number, line in enumerate((root / source).read_text(errors="replace").splitlines(), 1):
        if match := INCLUDE.match(line):
            places = (os.path.normpath(Path(folder, match[1])) for folder in (source.parent, *SEARCH_PATH))
            if header := next((place for place in places if (root / place).is_file()), None):
                yield number, Path(header)


def main(root):
    sources = sorted(path.relative_to(root) for folder in ("src", "agents", "bpf", "include", "plugins")
                     for path in (root / folder).rglob("*.[ch]"))
    if not sources:
        sys.exit(f"there are no sources in {root}")
    faults = [f"{source}:{number}: may not include {header}: {reason}" for source in sources
              for number, header in project_includes(root, source) if (reason := fault(source, header))]
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parents[1])
