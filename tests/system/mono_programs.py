"""Builds and runs C# programs, always in a PID namespace: if a fork fails in Mono's crash reporter, it kills all."""
import shutil
import subprocess

import pytest

from harness import BUILD, IS_ROOT, check_call, source

MODULE = "lib/hotasm/libmono-profiler-hotasm.so"
CONTAINED = ["unshare", *([] if IS_ROOT else ["--map-current-user"]), "--pid", "--fork", "--kill-child", "--mount-proc"]


def assembly(folder, name):
    """Compiles a test program, with its symbols; skips the test if Mono cannot be run safely."""
    if not shutil.which("mcs") or not (BUILD / MODULE).exists():
        pytest.skip("needs Mono, and hotasm's module for it")
    if subprocess.run([*CONTAINED, "true"], capture_output=True).returncode:
        pytest.skip("needs the right to create a PID namespace")
    program = folder / f"{name}.exe"
    if not program.exists():
        check_call(*CONTAINED, "mcs", "-debug", "-optimize+", f"-out:{program}", source(f"{name}.cs"))
    return program
