import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from harness import ALL_TESTS, ROOT, SANITIZED, Lab, build_once, end_processes_in, install

# Debian sets this in every login shell, and binutils, perf and LLVM would then ask a public server.
os.environ.pop("DEBUGINFOD_URLS", None)


def pytest_configure(config):
    config.addinivalue_line("markers", "once: adds nothing under the sanitizers, so it is left out there")
    config.addinivalue_line("markers", "one_case_again: the sanitizers get only its first case, which stands for all")
    config.addinivalue_line("markers", "slow: runs only under ./dev test --all, and never under the sanitizers")


def pytest_collection_modifyitems(config, items):
    """A test that has run in the plain build is not a skipped test, so the sanitized stage does not report it."""
    if SANITIZED:
        repeats = [item for item in items if item.get_closest_marker("once") or item.get_closest_marker("slow")]
        kept = {}
        repeats += [item for item in items if item not in repeats and item.get_closest_marker("one_case_again") and
                    kept.setdefault(item.function, item) is not item]
        config.hook.pytest_deselected(items=repeats)
        items[:] = [item for item in items if item not in repeats]
    for item in items:
        if item.get_closest_marker("slow") and not ALL_TESTS:
            item.add_marker(pytest.mark.skip(reason="slow: ./dev test --all"))


def pytest_sessionfinish(session, exitstatus):
    if SANITIZED and exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED:
        session.exitstatus = pytest.ExitCode.OK


def open_folder(mode):
    # pytest's own temporary folders are closed to other users.
    folder = Path(tempfile.mkdtemp(prefix="hotasm-test-"))
    folder.chmod(mode)
    yield folder
    end_processes_in(folder)
    shutil.rmtree(folder)


@pytest.fixture(scope="session")
def shared_folder():
    yield from open_folder(0o755)


@pytest.fixture
def folder():
    yield from open_folder(0o777)


@pytest.fixture(scope="session")
def installation(shared_folder):
    return install(shared_folder / "hotasm")


@pytest.fixture
def lab(folder, installation):
    return Lab(folder, installation)


@pytest.fixture
def spawn(lab):
    """Starts programs for hotasm to attach to, and ends them after the test."""
    started = []

    def start(*command, **options):
        started.append(subprocess.Popen([str(word) for word in command], cwd=lab.folder, env=lab.environment(),
                                        stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                                        text=True, **options))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.communicate()


@pytest.fixture(scope="session")
def classes(shared_folder):
    """The class path of the Java test programs, compiled for Java 8."""
    sources = [*ROOT.glob("tests/workloads/*.java"), *ROOT.glob("tests/programs/*.java")]
    return build_once(shared_folder / "classes", "javac", "--release", "8", "-encoding", "UTF-8", "-d", "{}",
                      *sorted(sources))
