"""Nothing of hotasm's appears in the folders of a Node program, not for a moment."""
import ctypes
import json
import os
import shutil
import struct
import subprocess
import tarfile
from pathlib import Path

import pytest

from harness import CACHE, check_call, needs_root, once, slow, source

IN_CREATE = 0x100
VERSIONS = [pytest.param(None, id="system"), *(pytest.param(version, marks=slow) for version in (18, 22, 24, 26))]


def find_node(version=None):
    path = CACHE / f"node-{version}/bin/node" if version else shutil.which("node")
    return Path(path) if path and Path(path).exists() else pytest.skip(f"Node {version or ''} is not installed")


@pytest.fixture
def created(lab):
    """Makes the folders "a" and "b", and gives a function that lists every name that was ever created in them."""
    libc = ctypes.CDLL(None)
    with open(libc.inotify_init1(os.O_NONBLOCK), "rb", buffering=0) as events:
        for name in "ab":
            (lab.folder / name).mkdir()
            assert libc.inotify_add_watch(events.fileno(), bytes(lab.folder / name), IN_CREATE) > 0

        def names():
            data, found = events.read(1 << 16) or b"", []
            while data:
                end = 16 + struct.unpack_from("I", data, 12)[0]
                found.append(data[16:end].rstrip(b"\0").decode())
                data = data[end:]
            return found
        yield names


def profile_in_a(lab, *command, record=(), **options):
    return lab.profile("env", "--chdir=a", *command, record=["--runtime", "node", *record], **options)


def hot_line(report):
    return next(row["line"] for row in report["lines"] if "large" in row["method"])


@pytest.mark.parametrize("sampler", ["perf", pytest.param("timer", marks=once)])
@pytest.mark.parametrize("version", VERSIONS)
def test_workers_and_children_create_nothing_and_have_lines(lab, created, version, sampler):
    (lab.folder / "main.js").write_text(f"""
        require('fs').writeFileSync('own', '');
        console.log(process.execArgv, process.env.NODE_OPTIONS);
        new (require('worker_threads').Worker)('1', {{eval: true, execArgv: process.execArgv}});
        require('child_process').fork('{source("split.js")}', ['600'], {{cwd: '../b'}});""")
    report = profile_in_a(lab, find_node(version), "../main.js", "--log", "--prof", record=["--sampler", sampler])
    assert (report.output, report.errors) == ("[] undefined\ndone\n", "")
    assert created() == ["own"] and hot_line(report) == 3 and not lab.leftovers()


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize("option", ["--jitless", pytest.param("--logfile=mine.log", marks=once)])
def test_v8_options_that_clash_with_ours_do_no_harm(lab, created, version, option):
    report = profile_in_a(lab, find_node(version), option, "-p", "6 * 7")
    assert report.output == "42\n" and created() == []


@slow
@pytest.mark.parametrize("version", [22, 26])
def test_snapshot_that_is_built_under_hotasm_works_without_it(lab, version):
    (lab.folder / "state.js").write_text("globalThis.kept = 42")
    (lab.folder / "use.js").write_text("console.log(kept)")
    report = lab.profile(find_node(version), "--snapshot-blob", "blob", "--build-snapshot", "state.js")
    assert "snapshot" in report.diagnostic("unknown-code")
    assert check_call(find_node(version), "--snapshot-blob", "blob", "use.js", cwd=lab.folder) == "42\n"


@once
@pytest.mark.parametrize("setting", ["useSnapshot", "useCodeCache", "neither"])
def test_single_executable_is_left_alone_if_it_holds_compiled_code(lab, setting):
    """The program has Node's entry points and a real blob, since only a tool from npm can put one into Node itself."""
    (lab.folder / "main.js").write_text("require('v8').startupSnapshot.setDeserializeMainFunction(() => 1)")
    (lab.folder / "sea.json").write_text(json.dumps({"main": "main.js", "output": "blob", setting: True}))
    if subprocess.run([find_node(), "--experimental-sea-config", "sea.json"], cwd=lab.folder).returncode:
        pytest.skip("this Node makes no single executables")
    program = lab.cc("single_executable.c", "-rdynamic", f"-Wa,-I{lab.folder}")
    output = lab.hotasm("record", "--runtime", "node", "--", "env", program).stdout
    report = lab.start("report", "--format", "json").communicate()[0]
    assert ("--perf-prof" in output, "start-up snapshot" in report) == (setting == "neither", setting != "neither")


@once
def test_log_that_the_user_asks_for_after_another_option_is_kept(lab, created):
    profile_in_a(lab, find_node(), "-r", "os", "--title", "mine", "--prof", "-e", "1")
    assert [name.split("-")[0] for name in created()] == ["isolate"]
    assert "shared-library," in next((lab.folder / "a").iterdir()).read_text()


@once
def test_npm_packs_only_the_package(lab):
    npm = shutil.which("npm") or pytest.skip("npm is not installed")
    (lab.folder / "p").mkdir()
    (lab.folder / "p/package.json").write_text('{"name": "p", "version": "1.0.0"}')
    lab.hotasm("record", "-o", "../profile.hotasm", "--", npm, "pack", "--offline", prefix=["env", "--chdir=p"],
               env={"npm_config_cache": str(lab.folder / "cache")})
    with tarfile.open(lab.folder / "p/p-1.0.0.tgz") as package:
        assert package.getnames() == ["package/package.json"]


@needs_root
@pytest.mark.parametrize("options, is_whole", [("noexec", True), pytest.param("size=200k", False, marks=once)])
def test_node_runs_whatever_the_temporary_folder_is_like(lab, created, options, is_whole):
    prefix = ["unshare", "--mount", "sh", "-c", f'mount -t tmpfs -o {options} none tmp && exec "$@"', "sh"]
    report = profile_in_a(lab, find_node(), source("split.js"), 400, prefix=prefix)
    assert report.output == "done\n" and created() == []
    assert hot_line(report) == 3 if is_whole else "could write no more" in report.diagnostic("unknown-code")
