"""Real old glibcs and musl, and ways to run programs on them."""
import platform
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from harness import CACHE, IS_ROOT, check_call, compile_c

IS_X86 = platform.machine() == "x86_64"
MUSL_LOADER = Path(f"/lib/ld-musl-{platform.machine()}.so.1")
GLIBC_FILES = r"(ld-linux.*|lib(c|m|dl|rt|pthread|nss_files)\.so\.\d)"
NOBODY = 65534

on_x86 = pytest.mark.skipif(not IS_X86, reason="conda-forge's old glibcs are installed for x86-64")
needs_mounts = pytest.mark.skipif(
    not IS_ROOT or subprocess.run(["unshare", "--mount", "true"], capture_output=True).returncode != 0,
    reason="needs the right to create a mount namespace")


def old_glibc(version, machine="x86_64"):
    """Returns the folder of its libraries; skips the test if it is not installed."""
    name = f"glibc-{version}" if machine == "x86_64" else f"arm64-glibc-{version}"
    folder = CACHE / name / f"{machine}-conda-linux-gnu/sysroot/lib64"
    return folder if folder.exists() else pytest.skip(f"glibc {version} for {machine} is not installed")


def newest_glibc_needed(file):
    versions = re.findall(r"Name: GLIBC_(\S+)", check_call("readelf", "--wide", "--version-info", file))
    return max((tuple(map(int, version.split("."))) for version in versions), default=())


def unresolved(loader, file, libraries=None, emulator=()):
    """Has a loader bind every symbol of a file. Returns its complaints, except about the functions that Mono gives."""
    settings = ["LD_TRACE_LOADED_OBJECTS=1", "LD_WARN=1", "LD_BIND_NOW=1"]
    if "musl" in loader.name:
        command = [*emulator, loader, "--list", file]
    elif emulator:
        command = [*emulator, "-E", ",".join(settings), loader, "--inhibit-cache", "--library-path", libraries, file]
    else:
        command = ["env", *settings, loader, "--inhibit-cache", "--library-path", libraries, file]
    result = subprocess.run(command, capture_output=True, text=True)
    assert "(0x" in result.stdout or "statically linked" in result.stdout, result.stdout + result.stderr
    lines = (result.stdout + result.stderr).splitlines()
    return [line for line in lines if not re.search(r"\(0x|statically linked|: mono_\w+", line)]


def with_c_library(kind, program, copy, more_folders=()):
    """Writes a copy of a program that runs on "musl", or on an old glibc of this version."""
    shutil.copy(program, copy)
    own_path = check_call("patchelf", "--print-rpath", copy).strip().replace("$ORIGIN", str(program.resolve().parent))
    if kind == "musl":
        loader, libraries = MUSL_LOADER, copy.parent / "for-musl"
        libraries.mkdir()
        # Both runtimes ask for glibc's loader as a library, and Mono for libgcc_s.
        compile_c("glibc_names.c", libraries / "ld-linux-x86-64.so.2", "-shared", "-fPIC", compiler="musl-gcc")
        (libraries / "libgcc_s.so.1").symlink_to("ld-linux-x86-64.so.2")
        check_call("patchelf", "--add-needed", "ld-linux-x86-64.so.2", copy)
    else:
        libraries = old_glibc(kind)
        loader = libraries / "ld-linux-x86-64.so.2"
    check_call("patchelf", "--set-interpreter", loader, copy)
    path = ":".join(str(folder) for folder in (libraries, own_path, *more_folders) if folder)
    check_call("patchelf", "--force-rpath", "--set-rpath", path, copy)
    return copy


def java_with_c_library(kind, home, folder):
    """The launcher finds its JDK by its own path, so it gets a tree of links."""
    (folder / "bin").mkdir(parents=True)
    for part in home.iterdir():
        if part.name != "bin":
            (folder / part.name).symlink_to(part)
    # musl finds a library that is already loaded only by searching for its file.
    jvm = next(home.glob("**/server/libjvm.so"))
    return with_c_library(kind, home / "bin/java", folder / "bin/java", [jvm.parent, jvm.parents[1]])


def needless_in_a_jre(folder, names):
    return [name for name in names if name in ("src.zip", "ct.sym") or not Path(folder, name).exists()]


class BareRoot:
    """A root with a JRE in /jre, the libraries that the JRE loads, an empty /tmp, and not even a shell."""

    def __init__(self, folder, jdk_home, glibc=None):
        self.folder = folder
        home = jdk_home / "jre" if (jdk_home / "jre").exists() else jdk_home
        for name in ("jre/bin", "lib64", "lib", "proc", "dev", "tmp"):
            (folder / name).mkdir(parents=True)
        folder.chmod(0o755)
        (folder / "tmp").chmod(0o1777)
        (folder / "dev/null").touch()
        shutil.copy(home / "bin/java", folder / "jre/bin")
        # A hard link would change the ctime of the JDK's own file, which another test's hotasm may be watching.
        for part in ("lib", "conf"):
            if (home / part).exists():
                shutil.copytree(home / part, folder / "jre" / part, ignore=needless_in_a_jre)
        (folder / f"lib/{platform.machine()}-linux-gnu").symlink_to("../lib64")
        used = [path for name in ("jvm", "java", "zip", "jli", "nio") for path in home.glob(f"lib/**/lib{name}.so")]
        needed = {Path(path) for path in re.findall(r"(/\S+) \(0x", check_call("ldd", home / "bin/java", *used))}
        glibc = glibc or next(path for path in needed if path.name == "libc.so.6").parent
        for path in [*(path for path in needed if not path.resolve().is_relative_to(home.resolve())),
                     *(path for path in glibc.iterdir() if re.fullmatch(GLIBC_FILES, path.name))]:
            shutil.copy(path, folder / "lib64")
            if path.name.startswith("ld-") and not IS_X86:
                shutil.copy(path, folder / "lib")

    def run(self, *command):
        """Runs a command in /tmp as a user with no name and no home, whose PATH is empty."""
        script = f"""import os, sys
os.chroot(".")
os.chdir("/tmp")
os.setgroups([])
os.setgid({NOBODY})
os.setuid({NOBODY})
os.execve(sys.argv[1], sys.argv[1:], {{"PATH": ""}})"""
        enter = 'mount -t proc proc proc && mount --bind /dev/null dev/null && exec "$0" -c "$@"'
        return subprocess.run(["unshare", "--mount", "--pid", "--fork", "--kill-child", "sh", "-c", enter,
                               sys.executable, script, *map(str, command)], cwd=self.folder, text=True,
                              stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=300)
