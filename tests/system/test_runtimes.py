"""The runtimes whose jitdump hotasm switches on: their code is named, and they are left as they were."""
import json
import os
import shutil
from pathlib import Path

import pytest

from harness import AS_PLAIN_USER, CACHE, check_call, jdk, needs_root, once, slow, source

QUIET_DOTNET = {"DOTNET_CLI_TELEMETRY_OPTOUT": "1", "DOTNET_NOLOGO": "1"}


def installed(path):
    if not path or not Path(path).exists():
        pytest.skip(f"{path or 'the runtime'} is not installed")
    return Path(path)


def hottest(report, part):
    return next(row["name"] for row in report["methods"] if part in row["name"])


def share_of(report, part):
    return sum(report.share(name=name) for name in {row["name"] for row in report["methods"] if part in row["name"]})


def files_of(lab, report):
    """What the report's processes have left in the working folder and in /tmp."""
    pids = {region["pid"] for region in report["regions"] if region["source"] == "jit"}
    assert pids
    in_tmp = [path for pid in pids for name in (f"jit-{pid}.dump", f"perf*-{pid}.map")
              for path in Path("/tmp").glob(name)]
    return [*lab.folder.rglob("jit-*.dump"), *lab.folder.rglob("isolate-*.log"), *in_tmp]


@pytest.fixture
def script(lab):
    installed(shutil.which("node"))
    return shutil.copy(source("split.js"), lab.folder)


def wrapper(lab, text, first_line="#!/bin/sh"):
    path = lab.folder / "wrapper"
    path.write_text(f"{first_line}\n{text}\n")
    path.chmod(0o755)
    return path


def assert_lists_large(report):
    name = hottest(report, "large")
    assert any(each["text"].startswith("imul") and "0x457" in each["text"] for each in report.instructions(name))
    assert share_of(report, "large") > share_of(report, "medium") > share_of(report, "small") > 0


@pytest.mark.parametrize("prefix", [[], pytest.param(AS_PLAIN_USER, marks=once)],
                         ids=["own user", "plain user"])
def test_node_needs_no_flags_and_leaves_nothing(lab, script, prefix):
    report = lab.profile("node", script, 1500, prefix=prefix)
    assert (report.output, report.errors) == ("done\n", "")
    assert_lists_large(report)
    line = next(row for row in report["lines"] if "large" in row["method"])
    assert (line["file"], line["line"]) == (script, 3)
    assert report.share(name="[unknown]") < 1
    assert not files_of(lab, report) and not lab.leftovers()


def test_node_that_is_killed_keeps_the_names_of_its_newest_code(lab, script):
    report = lab.profile("node", script, 800, "kill", status=-9)
    assert_lists_large(report)
    assert report.share(name="[unknown]") < 1
    assert not files_of(lab, report)


@pytest.fixture
def in_closed_folder(lab):
    (lab.folder / "closed").mkdir(0o555)
    return [*AS_PLAIN_USER, "env", "--chdir=closed"]


def test_node_is_named_and_silent_in_a_folder_that_it_cannot_write_to(lab, script, in_closed_folder):
    report = lab.profile("node", script, 800, record=["-o", "../profile.hotasm"], prefix=in_closed_folder)
    assert (report.output, report.errors) == ("done\n", "")
    assert_lists_large(report)
    assert next(row for row in report["lines"] if "large" in row["method"])["line"] == 3
    assert not files_of(lab, report)


def test_a_wrapper_of_node_is_silent_there_too(lab, script, in_closed_folder):
    run = lab.hotasm("record", "-o", "../profile.hotasm", "--runtime", "node", "--", "sh", "-c", "node -p 1",
                     prefix=in_closed_folder)
    assert (run.stdout, run.stderr) == ("1\n", "")


@once
def test_node_that_outlasts_the_recording_is_named_and_leaves_nothing(lab, script):
    report = lab.profile("node", script, 2500, record=["--duration", "2s"], report=["--threshold", "1"])
    assert_lists_large(report)
    assert not files_of(lab, report)


@once
@needs_root
def test_root_clears_up_after_a_node_that_drops_root(lab, script):
    report = lab.profile(*AS_PLAIN_USER, "node", script, 800, record=["--runtime", "node"])
    assert_lists_large(report)
    assert not files_of(lab, report)


def test_node_is_told_by_a_scripts_first_line_and_its_children_and_workers_leave_nothing(lab, script):
    command = wrapper(lab, f"""
        require('fs').mkdirSync('inner');
        new (require('worker_threads').Worker)('1', {{eval: true, env: {{...process.env}}}});
        require('child_process').fork({json.dumps(script)}, ['800'], {{cwd: 'inner'}});""", "#!/usr/bin/env node")
    report = lab.profile(command, report=["--threshold", "0"])
    assert_lists_large(report)
    assert not files_of(lab, report)


def test_node_keeps_the_users_options(lab, script):
    run = lab.hotasm("record", "--", "node", "-p", "process.title", env={"NODE_OPTIONS": "--title=mine"})
    assert run.stdout == "mine\n"


@once
@pytest.mark.parametrize("command, kept", [("node --perf-prof", ["isolate", "jit"]), ("node --prof", ["isolate"]),
                                           ("node --perf_prof", ["isolate", "jit"]),
                                           ("NODE_OPTIONS=--perf-basic-prof node", ["isolate", "perf"])])
def test_files_that_the_user_asked_node_for_stay(lab, script, command, kept):
    report = lab.profile(wrapper(lab, f"{command} {script} 500"), record=["--runtime", "node"])
    files = files_of(lab, report)
    for path in files:
        path.unlink()
    assert sorted(path.name.split("-")[0] for path in files) == kept
    assert_lists_large(report)


@once
def test_another_jits_dump_stays_in_a_run_with_node(lab, script):
    report = lab.profile(wrapper(lab, f"node -e 1; {lab.cc('minijit.c')} 1 200"), record=["--runtime", "node"])
    assert [path.name for path in files_of(lab, report)] == [f"jit-{report.regions('jitted_1')[0]['pid']}.dump"]


def test_other_commands_get_no_switches(lab):
    output = lab.hotasm("record", "--", "env").stdout
    assert "PATH=" in output
    assert not [word for word in ("hook-node", "PerfMapEnabled", "JPperf", "PYTHON_PERF") if word in output]


def test_an_unknown_runtime_is_refused_with_the_known_ones(lab):
    run = lab.hotasm("record", "--runtime", "nod", "--", "touch", "ran", status=125)
    assert '"nod"' in run.stderr and "java|mono|node|dotnet|erlang|python" in run.stderr
    assert not (lab.folder / "ran").exists()


def test_an_erlang_without_a_jit_is_not_given_the_flag(lab):
    erl = wrapper(lab, 'case "$* $ERL_FLAGS" in *JPperf*) echo "JIT is not supported"; exit 1;; esac; echo ran')
    assert lab.hotasm("record", "--", erl.rename(lab.folder / "erl")).stdout == "ran\n"


@pytest.fixture(scope="module")
def dotnet_app(shared_folder):
    """The dotnet command and Spin.dll. The compiler is called directly, so that nothing is restored."""
    dotnet = installed(CACHE / "dotnet/lib/dotnet/dotnet")
    compiler = next(dotnet.parent.glob("sdk/*/Roslyn/bincore/csc.dll"))
    libraries = next(dotnet.parent.glob("packs/Microsoft.NETCore.App.Ref/*/ref/net*"))
    app = shared_folder / "Spin.dll"
    check_call(dotnet, compiler, "-nologo", "-optimize", f"-out:{app}", source("Spin.cs"),
               *(f"-r:{libraries}/System.{name}.dll" for name in ("Runtime", "Console")),
               env={**os.environ, **QUIET_DOTNET})
    framework = {"name": "Microsoft.NETCore.App", "version": libraries.parents[1].name}
    app.with_suffix(".runtimeconfig.json").write_text(json.dumps({"runtimeOptions": {"framework": framework}}))
    return dotnet, app


@slow
@pytest.mark.parametrize("settings, kept", [({}, 0), ({"DOTNET_PerfMapEnabled": "1"}, 2)], ids=["ours", "the user's"])
def test_dotnet_needs_no_flags_and_keeps_only_the_users_files(lab, dotnet_app, settings, kept):
    report = lab.profile(*dotnet_app, env={**QUIET_DOTNET, **settings})
    files = files_of(lab, report)
    for path in files:
        path.unlink()
    assert len(files) == kept
    assert (report.output, report.errors) == ("done\n", "")
    assert share_of(report, "Spin::Churn") > 70
    assert "imul" in " ".join(report.mnemonics(hottest(report, "Spin::Churn")))


@slow
def test_erlang_needs_no_flags_and_leaves_nothing(lab):
    check_call(installed(shutil.which("erlc")), "-o", lab.folder, source("spin.erl"))
    report = lab.profile("erl", "-s", "spin", "main", env={"ERL_FLAGS": "-noshell"}, report=["--threshold", "5"])
    assert (report.output, report.errors) == ("true\n", "")
    assert report.instructions(hottest(report, "spin:churn/2"))
    line = next(row for row in report["lines"] if "spin:churn/2" in row["method"])
    assert line["file"].endswith("spin.erl") and line["line"] in (9, 10)
    assert not files_of(lab, report)


@slow
def test_python_needs_no_flags_and_leaves_nothing(lab):
    report = lab.profile(installed(CACHE / "python-3.13/bin/python3"), source("calls.py"), record=["-g", "-F", "5000"],
                         report=["--threshold", "0"])
    assert (report.output, report.errors) == ("done\n", "")
    assert report.instructions(hottest(report, "py::tiny"))
    assert not files_of(lab, report)
    assert "--no-agent" in report.diagnostic("runtime-altered")


@slow
def test_pythons_forked_children_leave_nothing(lab):
    program = """if True:
        import os, time
        for seconds in 0, 0.3:
            child = os.fork()
            if not child:
                time.sleep(seconds)
                os._exit(0)
            print(os.wait()[0])"""
    python = installed(CACHE / "python-3.13/bin/python3")
    children = lab.hotasm("record", "-g", "--", python, "-c", program).stdout.split()
    assert [Path(f"/tmp/jit-{pid}.dump").exists() for pid in children] == [False, False]


@slow
def test_python_that_recurses_deeply_still_works(lab):
    program = "import sys; sys.setrecursionlimit(10**6); f = lambda n: n and 1 + f(n - 1); print(f(50000))"
    report = lab.profile(installed(CACHE / "python-3.13/bin/python3"), "-c", program, record=["-g"])
    assert report.output == "50000\n" and "setrecursionlimit" in report.diagnostic("broken-stacks")


@pytest.mark.parametrize("options, value", [([], "None"), (["-g"], "01"), (["--runtime", "python"], "01")])
def test_pythons_switch_is_set_only_where_it_is_of_use_or_asked_for(lab, options, value):
    program = "import os; print(os.getenv('PYTHON_PERF_JIT' + '_SUPPORT'))"
    assert lab.hotasm("record", *options, "--", "python3", "-c", program).stdout == value + "\n"


def test_a_runtime_is_not_asked_for_a_jitdump_that_would_pass_its_file_size_limit(lab):
    # By itself env can end before the first sample, and a report of no samples fails.
    script = "env; i=0; while [ $i -lt 50000 ]; do i=$((i + 1)); done"
    report = lab.profile("sh", "-c", script, record=["--runtime", "dotnet"], prefix=["prlimit", "--fsize=10000000"])
    assert "PATH=" in report.output
    assert "PerfMapEnabled" not in report.output and "ulimit -f" in report.diagnostic("unknown-code")


GRAAL_PROJECT = """<project>
  <modelVersion>4.0.0</modelVersion><groupId>test</groupId><artifactId>graal</artifactId><version>1</version>
  <dependencies><dependency>
    <groupId>org.graalvm.compiler</groupId><artifactId>compiler</artifactId><version>23.1.2</version>
  </dependency></dependencies>
</project>"""


@slow
def test_code_from_the_graal_compiler_has_the_source_jvmci(lab, classes):
    java = jdk(21) / "bin/java"
    (lab.folder / "pom.xml").write_text(GRAAL_PROJECT)
    check_call(installed(shutil.which("mvn")), "-q", "-B", "dependency:copy-dependencies", "-DoutputDirectory=graal",
               cwd=lab.folder)
    report = lab.profile(java, "-XX:+UnlockExperimentalVMOptions", "-XX:+UseJVMCICompiler", "--module-path", "graal",
                         "--upgrade-module-path", "graal/compiler-23.1.2.jar", "-cp", classes, "Split", 10,
                         report=["--threshold", "1"])
    report.assert_matches_truth("innermost")
    assert any(region["source"] == "jvmci" and region["instructions"] for region in report.regions("Split::large"))
    assert not report.weight("sources", name="c2")
