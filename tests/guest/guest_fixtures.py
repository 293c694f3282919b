"""Tests share one guest, unless their file has its own `machine`, and each has a folder of its own in it."""
import contextlib
import tempfile
from pathlib import Path

import pytest

from conftest import open_folder
from guest_machine import Guest, GuestLab
from harness import BUILD, build_once, source


def pytest_configure(config):
    config.addinivalue_line("markers", "short: also runs under ./dev guest --short, which has no JVM and no optimiser")


def open_folder_in(parent):
    folder = Path(tempfile.mkdtemp(dir=parent))
    folder.chmod(0o777)
    return folder


@contextlib.contextmanager
def booted(parent, **options):
    machine = Guest(open_folder_in(parent), **options)
    try:
        machine.next_status()
        yield machine
    finally:
        machine.stop()


@pytest.fixture(scope="session")
def host_folder():
    yield from open_folder(0o755)


@pytest.fixture(scope="session")
def machine(host_folder):
    with booted(host_folder) as running:
        assert running.run("sysctl -n kernel.perf_event_paranoid", running.folder).stdout == "3\n"
        yield running


@pytest.fixture
def guest(machine):
    lab = GuestLab(open_folder_in(machine.folder), BUILD, machine)
    # This is Debian's default, which an earlier test may have changed.
    lab.shell("sysctl kernel.perf_event_paranoid=3")
    return lab


@pytest.fixture
def guest_classes(guest):
    sources = [source(f"{name}.java") for name in ("Split", "Paths", "Busy")]
    return build_once(guest.folder / "classes", "javac", "--release", "8", "-d", "{}", *sources)
