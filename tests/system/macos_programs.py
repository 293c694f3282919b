"""What lets a test on Linux meet the conditions of macOS."""
import re
import shutil

import pytest

from harness import BUILD, CACHE, build_once, check_call, source


def as_on_macos(lab):
    """A prefix under which hotasm cannot read the memory of the program."""
    return [lab.cc("refuse_perf.c", "-DREFUSED=SYS_process_vm_readv", output="refuse_reading")]


def macho_paths(lab, depth):
    """The command that runs paths_macho.c, built for macOS. The lab gets a hotasm that reads such files."""
    if not (CACHE / "zig/zig").exists():
        pytest.skip("needs zig, which ./dev cross installs")
    library = build_once(lab.folder / "paths.dylib", CACHE / "zig/zig", "cc", "-target", "x86_64-macos.13.0", "-O2",
                         "-fno-omit-frame-pointer", "-momit-leaf-frame-pointer", "-fno-stack-protector", "-shared",
                         source("paths/paths_macho.c"), "-o", "{}")
    lab.binary = shutil.copy(BUILD / "tests/hotasm-for-macho", lab.installation / "bin")
    offset = re.search(r"(\w+) T _run_rounds", check_call("llvm-nm", library))[1]
    return [lab.cc("load_macho.c", "-fno-omit-frame-pointer"), library, offset, depth]
