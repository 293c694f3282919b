"""
Follows each guide as its reader would. All the commands of its `sh` blocks run in one shell. A `text` block shows
output of the `sh` block before it. Any other block must be an excerpt of an example, or of an edit to one.
"""
import re
import subprocess
from dataclasses import dataclass, field

import pytest

from harness import AS_PLAIN_USER, CACHE, ROOT, needs_root, once, slow
from manual import blocks_of, name_of, prose_of

pytestmark = once

GUIDES = [ROOT / "docs/reading-a-report.md", *sorted(ROOT.glob("docs/guides/*.md"))]
SHOW_STATUS = "echo $?"

# These parts of the output are the same on any machine and under any load. What a guide shows of them must appear.
STABLE_LINES = [
    r"^(?:Profile of|Secondary result) .*",
    r"^\.{4}\[.*?\]",
    r"^1\. +\d+%  (.*? at \S+:\d+)",
    r"^Went: .*? at \S+:\d+",
    r"^(Before:|After:) +(\S+ \(\d+ runs?)",
    r"% \* .*  (\S+)$",
    r"▸ a (?:division|range check) is gone",
    r"  (array element|division|range check)\b",
    r"unpredictable:",
    r"·.*%  (exceptions) ",
    r"^hotasm: (the total is up) .*(above --fail-above \d+)",
    r"^\d+$",
]
# These may be wrapped, so they are looked for with the lines joined.
STABLE_SENTENCES = [r"Try: .*?\.(?= |$)", r"Cost is \S+ (per .*? In all it is \w+)"]


@dataclass
class Step:
    commands: list
    shown: list = field(default_factory=list)


def steps_of(page):
    steps = []
    for language, text in blocks_of(page.read_text()):
        if language == "sh":
            steps.append(Step(text.replace("\\\n", "").splitlines()))
        elif language == "text":
            steps[-1].shown.append(text)
    return steps


def stable_parts(output):
    joined = " ".join(output.split())
    return {*(part for pattern in STABLE_LINES for part in re.findall(pattern, output, re.M)),
            *(part for pattern in STABLE_SENTENCES for part in re.findall(pattern, joined))}


def run_in_one_shell(lab, commands, prefix):
    """Returns each command's status and output. The shell starts in a folder that looks like a built checkout."""
    home, results = lab.folder / "home", lab.folder / "results"
    for folder in home, results:
        folder.mkdir()
        folder.chmod(0o777)
    subprocess.run(["cp", "-r", ROOT / "examples", ROOT / "include", lab.folder], check=True)
    (lab.folder / "build").symlink_to(lab.installation)
    script = "status=0\n" + "".join(
        f"(exit $status); {{ {command}\n}} >{results}/{number}.output 2>&1\n"
        f"status=$?; echo $status >{results}/{number}.status\n" for number, command in enumerate(commands))
    environment = lab.environment(HOME=str(home), XDG_CACHE_HOME=str(home / ".cache"),
                                  MAVEN_OPTS=f"-Dmaven.repo.local={CACHE}/maven-for-guides")
    # A guide that never types the command promises that the jar is enough.
    if any(command.startswith("hotasm ") for command in commands):
        environment["PATH"] = f"{lab.binary.parent}:{environment['PATH']}"
    subprocess.run([*prefix, "bash", "-o", "pipefail", "-c", script], cwd=lab.folder, env=environment,
                   stdin=subprocess.DEVNULL, timeout=900, check=True)
    return [(int((results / f"{number}.status").read_text()), (results / f"{number}.output").read_text())
            for number in range(len(commands))]


def follow(lab, steps, prefix=()):
    results = iter(run_in_one_shell(lab, [command for step in steps for command in step.commands], prefix))
    for step in steps:
        printed = ""
        for command, following in zip(step.commands, [*step.commands[1:], None]):
            status, output = next(results)
            assert status == 0 or following == SHOW_STATUS, f"{command} exited with {status}:\n{output}"
            printed += output
        missing = stable_parts("".join(step.shown)) - stable_parts(printed)
        assert not missing, f"{step.commands} did not print {missing}:\n{printed}"


def needs_network(page):
    return any(command.startswith("mvn ") for step in steps_of(page) for command in step.commands)


@pytest.mark.parametrize("page", [pytest.param(page, marks=[slow] * needs_network(page)) for page in GUIDES],
                         ids=name_of)
def test_commands_do_what_the_guide_shows(lab, page):
    follow(lab, steps_of(page))


@slow
@needs_root
@pytest.mark.parametrize("page", [page for page in GUIDES if not needs_network(page)], ids=name_of)
def test_plain_user_can_follow_the_guide(lab, page):
    follow(lab, steps_of(page), AS_PLAIN_USER)


@pytest.mark.parametrize("page", GUIDES, ids=name_of)
def test_guide_has_nothing_that_goes_unchecked(page):
    text, steps = page.read_text(), steps_of(page)
    assert any(step.shown for step in steps)
    assert re.findall(r"`(?:hotasm|java|javac|mvn|cc) \S+ [^`]+`|^    \S.*", prose_of(text), re.M) == []
    for step in steps:
        assert all(map(stable_parts, step.shown)), step.shown
        assert SHOW_STATUS not in step.commands or re.search(r"^\d+$", "".join(step.shown), re.M)

    sources = [path for path in ROOT.glob("examples/**/*") if path.suffix in (".c", ".java", ".sh", ".xml")]
    known = "".join("".join(path.read_text() for path in sources).split())
    edits = "".join("".join(command for step in steps for command in step.commands).split())
    for language, excerpt in blocks_of(text):
        if language not in ("sh", "text"):
            lines = ["".join(line.split()) for line in excerpt.splitlines()]
            assert "".join(lines) in known or all(line in edits for line in lines), excerpt


@pytest.mark.parametrize("commands, shown, complaint", [
    (["hotasm report --no-such-option"], [], "exited with 2"),
    (["hotasm report missing.hotasm | cat"], [], "exited with 1"),
    (["false", SHOW_STATUS], ["3\n"], "did not print {'3'}"),
    (["echo '1.  90%  Allocation at A.java:2'"], ["1.  80%  Allocation at A.java:1\n"], "did not print"),
])
def test_guide_that_is_wrong_fails(lab, commands, shown, complaint):
    with pytest.raises(AssertionError, match=complaint):
        follow(lab, [Step(commands, shown)])
