"""What building on a Mac needs, tried with stand-ins for its tools."""
import json
import os
import re
import shlex
import subprocess

import pytest

from harness import BUILD, CACHE, ROOT, check_call, jdk, once

pytestmark = once
# This Homebrew has no bottles of the large packages, and logs what it installs.
BREW = """#!/bin/sh
[ "$1" = --prefix ] && echo "$PWD/brew" && exit
for name; do :; done
case $name in llvm | openjdk | maven) echo "Error: $name: no bottle available!" >&2 && exit 1 ;; esac
mkdir -p "brew/opt/$name"
"""


def add_program(folder, name, text):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(text)
    (folder / name).chmod(0o755)


def need_packages_on_a_mac(folder, *path):
    add_program(folder / "bin", "brew", BREW)
    add_program(folder / "bin", "uname", "#!/bin/sh\necho Darwin\n")
    for name in ("sed", "mkdir"):
        (folder / "bin" / name).symlink_to(f"/bin/{name}")
    script = f"""fail() {{ echo "dev: $*" >&2; exit 1; }}
        source {ROOT}/scripts/packages.sh; source {ROOT}/scripts/needs.sh
        need_packages "${{BUILD_PACKAGES[@]}}"; echo "$JAVA_HOME" """
    return subprocess.run(["/bin/bash", "-euo", "pipefail", "-c", script], cwd=folder, capture_output=True, text=True,
                          env={"PATH": os.pathsep.join(map(str, [folder / "bin", *path]))})


def test_build_goes_on_with_the_jdk_that_is_there_and_without_llvm_or_maven(folder):
    result = need_packages_on_a_mac(folder, jdk(17) / "bin")
    assert result.returncode == 0 and os.path.samefile(result.stdout.strip(), jdk(17)), result.stderr
    assert "without llvm" in result.stderr and "without maven" in result.stderr
    assert (folder / "brew/opt/zydis").exists()


def test_lack_of_any_jdk_is_explained(folder):
    result = need_packages_on_a_mac(folder)
    assert result.returncode == 1 and "set JAVA_HOME" in result.stderr


def test_scripts_that_run_on_a_mac_need_no_more_than_its_bash_3():
    later = r"\b(mapfile|readarray|coproc)\b|(declare|local) -[a-z]*[Ang]|\$\{\w+(,,|\^\^|@[QEPAa])\}|\|&|&>>|;;?&"
    for name in ("dev", "scripts/needs.sh", "scripts/packages.sh"):
        assert not re.search(later, (ROOT / name).read_text()), name


def test_unit_tests_compile_with_cmocka_2():
    include = CACHE / "cmocka-2/include"
    if not include.exists():
        pytest.skip("cmocka 2 has not been fetched")
    commands = json.loads((BUILD / "compile_commands.json").read_text())
    [command] = [each["command"] for each in commands if each["file"].endswith("unit/base_test.c")]
    flags = [word for word in shlex.split(command) if word.startswith(("-D", "-I", "-W"))]
    check_call("gcc", "-fsyntax-only", "-Werror", "-isystem", include, *flags, *ROOT.glob("tests/unit/*.c"))


def test_every_agent_is_universal_and_mono_is_found_beside_its_program(folder):
    add_program(folder / "mono/bin", "mono", "")
    add_program(folder / "mono/include/mono-2.0/mono/metadata", "profiler-events.h", "")
    (folder / "CMakeLists.txt").write_text(f"""cmake_minimum_required(VERSION 3.20)
        project(hotasm LANGUAGES C)
        set(PROJECT_SOURCE_DIR {ROOT})
        set(HOTASM_LIB {folder}/lib)
        set(CMAKE_C_COMPILER_ID AppleClang)
        set(CMAKE_IGNORE_PATH /usr/include /usr/include/mono-2.0)
        include({ROOT}/cmake/platform.cmake)
        add_subdirectory({ROOT}/agents agents)""")
    check_call("cmake", "-S", folder, "-B", folder / "build", "-G", "Ninja", "-DCMAKE_SYSTEM_NAME=Darwin",
               "-DCMAKE_SYSTEM_PROCESSOR=arm64", "-DCMAKE_C_COMPILER=clang", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON",
               "-DCMAKE_TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY", "-DCMAKE_INSTALL_NAME_TOOL=true",
               f"-DMONO_PROGRAM={folder}/mono/bin/mono")
    commands = {os.path.relpath(each["file"], ROOT / "agents"): each["command"]
                for each in json.loads((folder / "build/compile_commands.json").read_text())}
    for name in ("jvm/agent.c", "mono/module.c", "mono/probes/usdt.c", "timer/watcher_macos.c"):
        assert "-arch x86_64 -arch arm64" in commands[name], name
    assert "-arch arm64e" in commands["timer/watcher_macos.c"] and f"{folder}/mono/" in commands["mono/module.c"]
