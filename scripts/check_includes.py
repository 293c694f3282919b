"""Checks the include rules of docs/architecture.md. Usage: check_includes.py [ROOT]"""
import os
import re
import sys
from collections.abc import Iterator
from fnmatch import fnmatch
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

# Each may include itself and the rows above it, but not what shares its row.
LAYERS = [["base"], ["isa"], ["recording"], ["formats"], ["unwind", "lookahead"], ["capture"],
          ["collect", "import"], ["profile"], ["analyze"], ["view"], ["cli"], ["manual"]]
ROW = {layer: number for number, row in enumerate(LAYERS) for layer in row}

# The sub-folders of a layer, in the same form. "." is the layer's own folder.
SUB_FOLDERS = {
    "lookahead": "machine, x86 aarch64, walk, observe, .",
    "capture": "symbols, code, dwarf go, elf macho, os, native kernel generated java, process, .",
    "collect": "os events, program, runtimes count waits ahead, jit trace sample, sample/perf sample/timer "
               "sample/dtrace, record setup",
    "import": "common, perf jit hotspot dtrace xctrace, .",
    "profile": "model, load, select",
    "analyze": "model summaries, source code, idioms/common observed, idioms/general idioms/hotspot jit loops, "
               "idioms blame, cache, stacks diagnostics, findings, report, diff",
    "view": "common, text json html export, .",
}
SUB_ROW = {layer: {folder: number for number, row in enumerate(rows.split(",")) for folder in row.split()}
           for layer, rows in SUB_FOLDERS.items()}

# A report depends on its recording alone.
REPORTING = {"profile", "analyze", "view"}
RECORDING_ONLY = {"formats", "unwind", "lookahead", "capture", "collect", "import"}
# A view analyses nothing, so of these two layers it sees only the finished models.
ANALYSING = {"profile", "analyze"}
MODELS = ["src/profile/model/*", "src/analyze/model/*", "src/analyze/summaries/*_summary.h"]

# What runs in another process, and all that it may include besides its own folder.
SHARED_LAYOUT = "src/*_layout.h"
GUESTS: dict[str, list[str]] = {
    "agents/*": ["agents/common/*", "agents/preload/*", SHARED_LAYOUT, "src/formats/source_map.h"],
    "bpf/*": [SHARED_LAYOUT],
    "include/*": [],
    "plugins/hsdis/*": ["src/base/*", "src/isa/*", "src/collect/setup/hsdis_mark.h"],
}

SEARCH_PATH = ["src", "agents", "include"]
INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)')
PLATFORM_SUFFIX = re.compile(r"_(linux|macos|freebsd|bsd)$")
COMMENT_OR_STRING = re.compile(r"""/\*.*?\*/|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])'""", re.DOTALL)
# A function or a variable that other files can use. clang-format starts its definition in the first column.
# A hook has the name of the system call that it intercepts, and only the profiled program calls it.
DEFINITION = re.compile(r"^(?!static|typedef|extern|AGENT_HOOK)\w[\w *]*?[ *](\w+)(?:\([^;{]*\)\n\{|(?:\[\w*\])? =)",
                        re.MULTILINE)
# A name that is not that of a field or a struct.
NAME = re.compile(r"(?<![\w.>])(?<!struct )\w+")


def own_folder(path: Path) -> tuple[str, ...]:
    return path.parts[:min(2, len(path.parts) - 1)]


def sub_folder(path: Path) -> str:
    return "/".join(path.parts[2:-1]) or "."


def folder_fault(path: Path) -> str | None:
    """Says why a file under src may not be where it is."""
    layer = path.parts[1]
    if layer not in ROW:
        return f"src/{layer} is no layer; give it its place in {Path(__file__).name}"
    if layer in SUB_ROW and sub_folder(path) not in SUB_ROW[layer]:
        return f"{path.parent} is not one of the sub-folders of {layer}; give it its place in {Path(__file__).name}"
    return None


def layer_fault(source: Path, header: Path) -> str | None:
    if header.parts[0] != "src":
        return "src includes nothing from outside it"
    if misplaced := folder_fault(source) or folder_fault(header):
        return misplaced
    ours, theirs = source.parts[1], header.parts[1]
    if ours != theirs and ROW[theirs] >= ROW[ours]:
        return f"{theirs} is not above {ours}"
    if ours == theirs and ours in SUB_ROW and source.parent != header.parent:
        if SUB_ROW[ours][sub_folder(header)] >= SUB_ROW[ours][sub_folder(source)]:
            return f"{header.parent} is not above {source.parent}"
    if ours in REPORTING and theirs in RECORDING_ONLY:
        return f"{ours} works from the recording alone"
    if ours == "view" and theirs in ANALYSING and not any(header.match(glob) for glob in MODELS):
        return "a view analyses nothing, so it includes only the models"
    return None


def fault(source: Path, header: Path) -> str | None:
    """Says why the one may not include the other."""
    if fnmatch(str(source), SHARED_LAYOUT) and not fnmatch(str(header), SHARED_LAYOUT):
        return "agents include this layout header, so it must stand alone"
    if source.parts[0] == "src":
        return layer_fault(source, header)
    allowed: list[str] = next((headers for glob, headers in GUESTS.items() if fnmatch(str(source), glob)), [])
    if own_folder(source) == own_folder(header) or any(fnmatch(str(header), glob) for glob in allowed):
        return None
    return "besides its own folder, it may include " + (", ".join(allowed) or "nothing")


def project_includes(root: Path, source: Path) -> Iterator[tuple[int, Path]]:
    """Yields line numbers and headers, searched for as the compiler does. The system's are left out."""
    for number, line in enumerate((root / source).read_text(errors="replace").splitlines(), 1):
        if match := INCLUDE.match(line):
            candidates = (os.path.normpath(Path(folder, match[1])) for folder in (str(source.parent), *SEARCH_PATH))
            if header := next((path for path in candidates if (root / path).is_file()), None):
                yield number, Path(header)


def module_of(path: Path) -> str:
    """A header, its C file and that file's versions for each platform are one module."""
    return PLATFORM_SUFFIX.sub("", str(path.with_suffix("")))


def find_circle(root: Path, sources: list[Path]) -> list[str]:
    """Returns modules that each use the next, by an include or by a name that it defines, and so come back."""
    code = {source: COMMENT_OR_STRING.sub("", (root / source).read_text(errors="replace")) for source in sources}
    # Each agent and each layer has names of its own. The order of the layers keeps circles from crossing them.
    definers = {(own_folder(source), name): module_of(source) for source in sources if source.suffix == ".c"
                for name in DEFINITION.findall(code[source]) if name != "main"}
    uses: dict[str, set[str]] = {module_of(source): set() for source in sources}
    for source in sources:
        used = {module_of(header) for _, header in project_includes(root, source)}
        names = set(NAME.findall(code[source])) if source.suffix == ".c" else set()
        used |= {definers[key] for name in names if (key := (own_folder(source), name)) in definers}
        uses[module_of(source)] |= used - {module_of(source)}
    try:
        TopologicalSorter({module: sorted(used) for module, used in uses.items()}).prepare()
    except CycleError as error:
        return list(reversed(error.args[1]))
    return []


def main(root: Path) -> None:
    sources = sorted(path.relative_to(root) for folder in ("src", "agents", "bpf", "include", "plugins")
                     for path in (root / folder).rglob("*.[ch]"))
    if not sources:
        sys.exit(f"there are no sources in {root}")
    faults = [f"{source}:{number}: may not include {header}: {reason}" for source in sources
              for number, header in project_includes(root, source) if (reason := fault(source, header))]
    if circle := find_circle(root, sources):
        faults.append("these depend on each other in a circle: " + " -> ".join(circle))
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parents[1])
