"""Runs the Arm build of hotasm, and Debian's arm64 JVMs, under qemu-user."""
import shlex
import subprocess

from harness import BUILD, CACHE, ROOT, Lab, jdk

SYSROOT = CACHE / "arm64"
ARM_BUILD = ROOT / "build-arm"
QEMU = ["qemu-aarch64", "-L", SYSROOT]
JDK_ROOTS = {17: SYSROOT, 25: CACHE / "arm64-jdk-25"}


def arm_home(version):
    return JDK_ROOTS[version] / f"usr/lib/jvm/java-{version}-openjdk-arm64"


def with_agents(qemu, *arguments):
    """hotasm loads nothing into qemu, which is a program for another machine, so qemu must pass the agents on."""
    timer, hook, agent = (f"{ARM_BUILD}/lib/hotasm/libhotasm-{name}.so" for name in ("timer", "hook", "jvm"))
    settings = f"-E LD_PRELOAD={timer}:{hook} -E HOTASM_HOOK=${{HOTASM_TIMER##*,}}:{hook}:{agent}:"
    return ["sh", "-c", f'exec "$0" ${{HOTASM_TIMER:+{settings}}} "$@"', qemu, *arguments]


def record_emulated(folder, *arguments, env=None):
    command = [*QEMU, ARM_BUILD / "bin/hotasm", "record", "--sampler", "timer", *arguments]
    run = subprocess.run([str(word) for word in command], cwd=folder, capture_output=True, text=True, env=env,
                         timeout=1800)
    assert run.returncode == 0, run.stderr
    return run


class EmulatedLab(Lab):
    """Records with the Arm build, and reports with this machine's own."""

    def __init__(self, folder):
        super().__init__(folder, BUILD)
        self.installation = ARM_BUILD

    def hotasm(self, command, *arguments, env=None):
        if command != "record":
            return super().hotasm(command, *arguments)
        # The judges need only the comments of the JVM's listing, and hsdis is much faster here without LLVM.
        return record_emulated(self.folder, *arguments, env=self.environment(**env or {}, HOTASM_LLVM="none"))


def emulated_jdk(folder, version, processor):
    """Makes a folder that can be used as a JDK's home. Its javap is this machine's, reading the Arm JDK's classes."""
    qemu = ["qemu-aarch64", "-cpu", processor, "-L", JDK_ROOTS[version]]
    tools = {"java": with_agents(*qemu, arm_home(version) / "bin/java"),
             "javap": [jdk(version) / "bin/javap", "--system", arm_home(version)]}
    (folder / "bin").mkdir(parents=True)
    (folder / "lib").symlink_to(arm_home(version) / "lib")
    for name, words in tools.items():
        (folder / "bin" / name).write_text(f'#!/bin/sh\nexec {shlex.join(map(str, words))} "$@"\n')
        (folder / "bin" / name).chmod(0o755)
    return folder
