import shutil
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


@pytest.fixture(scope="session")
def classes(shared_folder):
    """The class path of the Java test programs, compiled for Java 8."""
    sources = [*ROOT.glob("tests/workloads/*.java"), *ROOT.glob("tests/programs/*.java")]
    check_call("javac", "--release", "8", "-encoding", "UTF-8", "-d", shared_folder / "classes", *sources)
    return shared_folder / "classes"
