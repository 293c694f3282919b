"""Runs commands in an emulated Arm machine with Debian's kernel and no network. `./dev guest` prepares its files."""
import os
import re
import select
import shlex
import shutil
import subprocess
import sysconfig
import time
from pathlib import Path

from harness import CACHE, ROOT, Lab, check_call, compile_c

SYSROOT = CACHE / "arm64"
ARM_BUILD = Path(os.environ.get("HOTASM_GUEST_BUILD", ROOT / "build-arm"))
JAVA = "/usr/lib/jvm/java-17-openjdk-arm64/bin/java"
# Only the host has sys/sdt.h, which is the same for every architecture.
CROSS_FLAGS = [f"--sysroot={SYSROOT}", "-idirafter", f"/usr/include/{sysconfig.get_config_var('MULTIARCH')}"]
# By its name alone, the shell would run BusyBox's, which cannot change users.
SETPRIV = "/usr/bin/setpriv"
AS_PLAIN_USER = [SETPRIV, "--reuid=65534", "--regid=65534", "--clear-groups"]
# With this, the guest's clocks count its instructions, at 1 ns each. So the host's load changes no CPU time or share.
COUNTED_TIME = ["-icount", "shift=0"]
# The guest's date would otherwise drift from just after the host's files were written to just before.
DATE = "2020-01-01"
# This limit on the host's time only ends a guest that hangs.
PATIENCE = 900


def shell_line(*words):
    return shlex.join(str(word) for word in words)


def make_initial_files(boot, folder):
    files = shutil.copytree(boot / "initial", folder / "initial")
    shutil.copy(ROOT / "tests/guest/init.sh", files / "init")
    names = "".join(f"{path.relative_to(files)}\n" for path in sorted(files.rglob("*")))
    check_call("cpio", "-o", "-H", "newc", "-R", "0:0", "-O", folder / "initial.cpio", input=names, cwd=files)
    return folder / "initial.cpio"


def share(name, path, *options):
    return ["-fsdev", ",".join([f"local,id={name},path={path},security_model=none,multidevs=remap", *options]),
            "-device", f"virtio-9p-device,fsdev={name},mount_tag={name}"]


def on_cpu(number):
    return ["taskset", "-c", number]


class Guest:
    """The guest has `folder` at the same path as the host, and can write nowhere else on the host."""

    def __init__(self, folder, boot=CACHE / "arm64-boot", processor="neoverse-n1", cpus=1, clock=COUNTED_TIME):
        self.folder, self.cpus = folder, cpus
        for part in ("bin", "lib", "share"):
            if (ARM_BUILD / part).exists():
                shutil.copytree(ARM_BUILD / part, folder / "hotasm" / part, symlinks=True)
        command = [
            "qemu-system-aarch64", "-M", "virt", "-cpu", processor, "-m", "2G", "-nic", "none", "-nodefaults",
            "-smp", cpus, *clock, "-display", "none", "-serial", "stdio",
            "-rtc", f"base={DATE}", "-no-reboot", "-kernel", boot / "kernel",
            "-initrd", make_initial_files(boot, folder),
            "-append", f"console=ttyAMA0 quiet panic=-1 cryptomgr.notests SHARED={folder}",
            *share("debian", SYSROOT, "readonly=on"), *share("shared", folder)]
        self.process = subprocess.Popen([str(word) for word in command], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                        stderr=subprocess.STDOUT, bufsize=0)

    def next_status(self):
        """Ends a guest that does not answer, since later answers could not be matched with their questions."""
        console, deadline = b"", time.monotonic() + PATIENCE
        while not (status := re.search(rb"guest status (\d+)\s", console)):
            is_ready = select.select([self.process.stdout], [], [], max(deadline - time.monotonic(), 0))[0]
            more = self.process.stdout.read(4096) if is_ready else b""
            if not more:
                self.stop()
                raise AssertionError(f"the guest did not answer; its console has: {console.decode(errors='replace')}")
            console += more
        return int(status[1])

    def run(self, script, folder):
        (folder / ".script").write_text(script)
        self.process.stdin.write(f"{folder}\n".encode())
        status = self.next_status()
        output, errors = ((folder / name).read_text(errors="replace") for name in (".output", ".errors"))
        return subprocess.CompletedProcess(script, status, output, errors)

    def stop(self):
        self.process.kill()
        self.process.wait()


class GuestLab(Lab):
    """Runs hotasm in the guest. Reports are made by the host's own build, which is many times faster."""

    def __init__(self, folder, installation, guest):
        super().__init__(folder, installation)
        self.guest = guest

    def shell(self, script, status=0):
        """Runs a script as the guest's root, with hotasm on its PATH."""
        run = self.guest.run(f"set -e\n{script}\n", self.folder)
        assert run.returncode == status, f"{run.stdout}\n{run.stderr}"
        return run

    def hotasm(self, command, *arguments, status=0, prefix=(), env=None):
        if command == "report":
            return super().hotasm(command, *arguments, status=status)
        settings = [f"{name}={value}" for name, value in (env or {}).items()]
        # With counted time, QEMU runs one CPU at a time, and the clocks and counters of the others run on meanwhile. So
        # a recorder on another CPU would halt the program in its own CPU time, and be halted by it.
        if command == "record" and self.guest.cpus > 1:
            prefix = [*on_cpu(self.guest.cpus - 1), *prefix]
        return self.shell(shell_line("env", *settings, *prefix, "hotasm", command, *arguments), status)

    def recorded(self, *command, record=(), **options):
        """Records with the default event, which is `cycles` here, and returns the report."""
        return self.profile(*command, record=record, default_event=True, **options)

    def cc(self, name, *flags, output=None):
        return compile_c(name, self.folder / (output or Path(name).stem), *CROSS_FLAGS, *flags,
                         compiler="aarch64-linux-gnu-gcc")
