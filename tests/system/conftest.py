import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from harness import ROOT, Lab, check_call, install


def open_folder(mode):
    # pytest's own temporary folders are closed to other users.
    folder = Path(tempfile.mkdtemp(prefix="hotasm-test-"))
    folder.chmod(mode)
    yield folder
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
    check_call("javac", "--release", "8", "-encoding", "UTF-8", "-d", shared_folder / "classes", *sources)
    return shared_folder / "classes"
