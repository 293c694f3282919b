"""The differential test: under hotasm, a program has the status, the output and the files that it has without."""
import re
import shutil
import subprocess

import pytest

from differential import MODES, Case, observe
from harness import AS_PLAIN_USER, IS_ROOT, jdk, once, slow
from odd_programs import RECIPES, Programs
from unharmed_cases import CASES

pytestmark = once


@pytest.fixture(scope="session")
def programs(shared_folder):
    return Programs(shared_folder / "odd")


def command_of(case, programs):
    def expand(match):
        name = match[1]
        return str(programs[name] if name in RECIPES else jdk(int(name[3:])) if name.startswith("jdk") else match[0])
    for program in case.needs.split():
        shutil.which(program) or pytest.skip(f"{program} is not installed")
    if case.root_only and not IS_ROOT:
        pytest.skip("needs root")
    words = ["sh", "-c", case.command] if isinstance(case.command, str) else case.command
    return [re.sub(r"\{([\w-]+)\}", expand, word) for word in words]


def assert_unharmed(lab, programs, case, modes, as_plain_user=False):
    command = command_of(case, programs)
    plain = observe(lab, case, command, None, as_plain_user)
    assert plain["status"] == case.status, plain
    harm = {mode: found for mode in modes
            if (found := differences(plain, observe(lab, case, command, mode, as_plain_user)))}
    assert not harm, "\n".join(f"{mode}: {found}" for mode, found in harm.items())


def differences(plain, profiled):
    """Returns each part that differs, as a pair of what the plain run and the profiled one gave."""
    parts = [{**{f"file {name}": kind for name, kind in run["files"].items()}, **run, "files": None}
             for run in (plain, profiled)]
    return {name: (parts[0].get(name), parts[1].get(name)) for name in sorted({*parts[0], *parts[1]})
            if parts[0].get(name) != parts[1].get(name)}


def over(cases):
    return pytest.mark.parametrize("case", cases, ids=lambda case: case.name)


@over([case for case in CASES if case.quick])
def test_quickly(lab, programs, case):
    assert_unharmed(lab, programs, case, case.quick)


@slow
@over(CASES)
def test_in_every_mode(lab, programs, case):
    assert_unharmed(lab, programs, case, MODES)


@slow
@pytest.mark.skipif(not IS_ROOT, reason="needs root")
@over([case for case in CASES if not case.root_only])
def test_in_every_mode_as_a_plain_user(lab, programs, case):
    for version in re.findall(r"\{jdk(\d+)\}", str(case.command)):
        if subprocess.run([*AS_PLAIN_USER, "test", "-x", jdk(int(version)) / "bin/java"]).returncode:
            pytest.skip("this JDK is in a folder that is closed to other users")
    assert_unharmed(lab, programs, case, MODES, as_plain_user=True)


@pytest.mark.parametrize("deed, part", [("exit 1", "status"), ("echo", "output"), ("echo >&2", "errors"),
                                        ("touch new", "file work/new"), ("echo > ~/old", "file home/old"),
                                        ("mkdir $TMPDIR/new", "file tmp/new")])
def test_each_kind_of_difference_is_noticed(lab, programs, deed, part):
    case = Case("looks", f'touch ~/old; if [ "$HOTASM_MARKS" ]; then {deed}; fi')
    command = command_of(case, programs)
    assert list(differences(observe(lab, case, command), observe(lab, case, command, "timer"))) == [part]
