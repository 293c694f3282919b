import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from browser import BROWSERS, USUAL_SCREEN
from harness import ALL_TESTS, CACHE, ROOT, SANITIZED, Lab, build_once, check_call, end_processes_in, install, jdk, once

# Debian sets this in every login shell, and binutils, perf and LLVM would then ask a public server.
os.environ.pop("DEBUGINFOD_URLS", None)


def pytest_configure(config):
    config.addinivalue_line("markers", "once: adds nothing under the sanitizers, so it is left out there")
    config.addinivalue_line("markers", "one_case_again: the sanitizers get only its first case, which stands for all")
    config.addinivalue_line("markers", "one_browser: Firefox gets it only under ./dev test --all")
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
        is_slow = item.get_closest_marker("slow") or item.get_closest_marker("one_browser") and "firefox" in item.name
        if is_slow and not ALL_TESTS:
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


@pytest.fixture(scope="module", params=["chromium", pytest.param("firefox", marks=once)])
def running_browser(request):
    browser = BROWSERS[request.param]()
    yield browser
    browser.driver.quit()


@pytest.fixture
def browser(running_browser):
    yield running_browser
    assert running_browser.complaints() == []
    running_browser.resize(*USUAL_SCREEN)


@pytest.fixture(scope="session")
def classes(shared_folder):
    """The class path of the Java test programs, compiled for Java 8."""
    sources = [*ROOT.glob("tests/workloads/*.java"), *ROOT.glob("tests/programs/*.java")]
    return build_once(shared_folder / "classes", "javac", "--release", "8", "-encoding", "UTF-8", "-d", "{}",
                      *sorted(sources))


@pytest.fixture(scope="session")
def class_path(shared_folder, installation):
    """Real JMH, the example's benchmarks and our probes, and the plug-in where it was installed."""
    libraries = shutil.copytree(CACHE / "jars", shared_folder / "jars")
    sources = [*ROOT.glob("examples/jmh/src/**/*.java"), *ROOT.glob("tests/jmh/*.java")]
    check_call(jdk(17) / "bin/javac", "--release", 8, "-cp", f"{libraries}/*", "-d", shared_folder / "jmh", *sources)
    return f"{shared_folder}/jmh:{libraries}/*:{installation}/share/hotasm/hotasm-jmh.jar"


@pytest.fixture
def jmh(lab, class_path):
    def run(*arguments, prefix=(), class_path=class_path):
        # A lock file of JMH's own keeps two runs from overlapping; each test has its own temporary folder.
        command = [*prefix, "java", f"-Djava.io.tmpdir={lab.temporary}", "-cp", class_path, "org.openjdk.jmh.Main"]
        command += arguments if "-f" in arguments else ["-f", 1, *arguments]
        result = subprocess.run([str(word) for word in command], cwd=lab.folder, text=True, env=lab.environment(),
                                stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=300)
        assert not [name for name in lab.leftovers() if "hotasm" in name]
        return result.stdout
    return run
