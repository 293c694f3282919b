"""What cmake --install and ./dev package make. ./dev fresh tries the same in a minimal Debian."""
import os
import re
import shutil
import subprocess
import zipfile

import pytest

from c_libraries import BareRoot, needs_mounts, old_glibc, on_x86
from harness import AS_PLAIN_USER, BUILD, ROOT, Lab, check_call, jdk, once
from shells import open_shell

pytestmark = once
on_debian = pytest.mark.skipif(not shutil.which("dpkg-shlibdeps"), reason="packages are made on Debian")


@pytest.fixture(scope="module")
def installation(shared_folder):
    check_call("cmake", "--install", BUILD, "--prefix", shared_folder / "prefix")
    return shared_folder / "prefix"


@pytest.fixture(scope="module")
def helps(installation):
    """Each command's --help."""
    names = re.findall(r"^  (\w+)  +[A-Z]", check_call(installation / "bin/hotasm", "--help"), re.M)
    assert {"run", "report", "import"} <= set(names)
    return {name: check_call(installation / "bin/hotasm", name, "--help") for name in names}


@pytest.fixture(params=["bash", "bash-completion", "zsh", "fish"])
def shell(request, lab):
    (lab.folder / "first.hotasm").touch()
    (lab.folder / "folder").mkdir()
    shell = open_shell(request.param, lab.installation / "share", lab.folder)
    yield shell
    shell.close()


@pytest.fixture(scope="module")
def packages(shared_folder):
    check_call(ROOT / "scripts/package.sh", BUILD, shared_folder / "packages", "deb", "tarball")
    return shared_folder / "packages"


@pytest.fixture
def unpacked(packages, folder):
    (folder / "moved here").mkdir()
    check_call("tar", "-xf", *packages.glob("*.tar.gz"), "-C", folder / "moved here", "--strip-components=1")
    return Lab(folder, folder / "moved here")


def loaded_by(file):
    """Where each library but glibc comes from."""
    return dict(re.findall(r"\t(?!lib(?:c|m|dl|rt|pthread)\.)(\S+) => (.*)", check_call("ldd", file)))


@pytest.mark.skipif(not (BUILD / "build.ninja").exists(), reason="the build is not Ninja's")
def test_the_target_hotasm_is_the_builds_own_program():
    assert "\nbuild hotasm: phony bin/hotasm\n" in (BUILD / "build.ninja").read_text()


def test_an_installation_has_all_that_a_build_has_and_the_docs(installation):
    parts = ("bin", "lib", "share", "include")
    built = [path.relative_to(BUILD) for part in parts for path in (BUILD / part).rglob("*")]
    pages = ["share/doc/hotasm" / page.relative_to(ROOT) for page in (ROOT / "docs").rglob("*")]
    assert [path for path in built + pages if not (installation / path).exists()] == []
    assert len(built) >= 10


def test_man_pages_say_all_that_help_does_without_a_warning(installation, helps):
    def page(name):
        result = subprocess.run(["man", "--warnings=w", "-M", installation / "share/man", name], capture_output=True,
                                text=True, env={"PATH": os.environ["PATH"], "LANG": "C.UTF-8", "MANWIDTH": "80"})
        assert (result.returncode, result.stderr) == (0, "")
        return "".join(result.stdout.split())

    overview = page("hotasm")
    for name, text in helps.items():
        assert f"hotasm-{name}(1)" in overview
        shown = page(f"hotasm-{name}")
        lines = [line.removeprefix("Usage:") for line in text.splitlines() if not re.fullmatch(r"[A-Z][\w ]*:", line)]
        assert [line for line in lines if "".join(line.split()) not in shown] == []


def test_every_command_and_option_completes(shell, helps):
    assert shell.complete("hotasm ") >= set(helps) <= shell.complete("hotasm help ")
    for name, text in helps.items():
        options = set(re.findall(r"^  (?:-\w,|   ) (--[\w-]+)", text, re.M))
        assert shell.complete(f"hotasm {name} --") == options | {"--help"}
        for option, words in re.findall(r"(--[\w-]+) ([a-z]+(?:\|[a-z-]+)+) ", text):
            assert shell.complete(f"hotasm {name} {option} ") == set(words.split("|"))


def test_values_complete_by_their_kind(shell):
    expected = {"report --figures ": {"percent", "samples", "per-op"},
                "report first.hotasm --syntax=i": {"intel"},
                "run -e cycles:u --top 3 --runtime n": {"node"},
                "report --syntax=": {"att", "intel"},
                "record -F ": {"max"},
                "report --top ": set(),
                "report f": {"first.hotasm", "folder"},
                "report --skip-asm fi": {"first.hotasm"},
                "record -o fi": {"first.hotasm"},
                "import --symfs f": {"folder"},
                "doctor fi": set()}
    assert {line: shell.complete(f"hotasm {line}") for line in expected} == expected
    assert str(os.getpid()) in shell.complete(f"hotasm record -p {str(os.getpid())[:-1]}")


def test_the_profiled_command_completes_as_itself(shell):
    for line in ("run -- setpri", "stat -r 3 setpri"):
        assert "setpriv" in shell.complete(f"hotasm {line}")
    assert "first.hotasm" in shell.complete("hotasm run --top 3 -- cat fi")
    for line in ("run -- cat --thres", "run cat --thres"):
        assert "--threshold" not in shell.complete(f"hotasm {line}")


@on_debian
def test_the_deb_depends_on_what_it_loads(packages):
    deb, = packages.glob("*.deb")
    depends = check_call("dpkg-deb", "--field", deb, "Depends")
    assert all(name in depends for name in ("libc6", "libzydis", "libdw1", "libelf1", "libzstd1", "libexpat1"))
    assert "libllvm19" in check_call("dpkg-deb", "--field", deb, "Recommends")
    assert "libiberty (= " in check_call("dpkg-deb", "--field", deb, "Built-Using")
    contents = check_call("dpkg-deb", "--contents", deb)
    assert "zsh/vendor-completions/_hotasm" in contents and "licences/libbpf-dev.txt" in contents


def assert_has_every_licence(documents):
    notice = (documents / "copyright").read_text()
    listed = re.findall(r"^  (lib\w+)\.(?:a|so) +\S+ \d\S* +\S+$", notice, re.M)
    assert set(listed) >= {name.split(".")[0] for name in loaded_by(BUILD / "bin/hotasm")} | {"libiberty", "libbpf"}
    texts = [path.read_text() for path in documents.glob("licences/*.txt")]
    assert len(texts) == len(listed) and "Do not pass" not in notice
    for name in ["Apache-2.0", *re.findall(r"common-licenses/(L?GPL-[\d.]*\d)", "".join(texts))]:
        assert (documents / "licences/common" / name).exists()


@on_debian
def test_the_tarball_carries_every_library_but_glibc_with_its_licence(unpacked):
    carried = loaded_by(unpacked.binary)
    assert carried and all(path.startswith(str(unpacked.installation)) for path in carried.values())
    assert_has_every_licence(unpacked.installation / "share/doc/hotasm")


@on_debian
def test_the_jar_of_a_plain_build_has_the_licences_too(folder):
    with zipfile.ZipFile(BUILD / "share/hotasm/hotasm-jmh.jar") as jar:
        jar.extractall(folder)
    assert_has_every_licence(*folder.glob("hotasmjmh/*/share/doc/hotasm"))


@on_debian
def test_a_library_of_unknown_origin_bars_passing_the_build_on(folder):
    (folder / "libiberty.a").touch()
    check_call(ROOT / "scripts/licences.sh", "1", "/", folder, folder / "origins", folder / "libiberty.a")
    assert re.match(r"Do not pass this build on.*libiberty\.a", (folder / "copyright").read_text())
    assert not (folder / "origins").exists()


@on_debian
@on_x86
@needs_mounts
def test_the_tarball_passes_its_self_test_on_the_oldest_glibc(packages, folder):
    root = BareRoot(folder, jdk(8), old_glibc("2.28"))
    check_call("tar", "-xf", *packages.glob("*.tar.gz"), "-C", folder, "--strip-components=1")
    result = root.run("/bin/hotasm", "doctor", "--self-test")
    assert result.returncode == 0 and re.search(r"^ok ", result.stdout, re.M), result.stdout


def test_an_installed_doctor_gives_no_advice_about_the_checkout(installation, folder):
    (folder / "bin").mkdir()
    shutil.copy(installation / "bin/hotasm", folder / "bin")
    text = subprocess.run([folder / "bin/hotasm", "doctor"], capture_output=True, text=True).stdout
    assert text.count("is missing") == text.count("fix: install hotasm again") == 4 and "./dev" not in text
    (folder / "CMakeCache.txt").touch()
    text = subprocess.run([folder / "bin/hotasm", "doctor"], capture_output=True, text=True).stdout
    assert "fix: ./dev build" in text
    assert check_call("grep", "-rlF", "./dev ", ROOT / "src", ROOT / "agents", ROOT / "plugins", ROOT / "web/src") == \
        f"{ROOT}/src/collect/setup/installation.c\n"


@on_debian
def test_a_profiled_program_finds_none_of_the_tarballs_libraries(unpacked):
    script = f'echo "$LD_LIBRARY_PATH"; LD_LIBRARY_PATH=$LD_LIBRARY_PATH:$0 ldd {BUILD}/bin/hotasm'
    agents = unpacked.installation / "lib/hotasm"
    output = unpacked.hotasm("record", "--runtime", "mono", "--", "sh", "-c", script, agents).stdout
    path, libraries = output.split("\n", 1)
    assert "lib/hotasm/mono" in path
    assert "libzstd" in libraries and str(unpacked.installation) not in libraries


@on_debian
def test_the_tarball_profiles_for_a_plain_user(unpacked):
    assert unpacked.profile(unpacked.cc("split.c"), 1, prefix=AS_PLAIN_USER).instructions("large")


@on_debian
def test_the_tarballs_hsdis_takes_its_libraries_into_a_jdk(unpacked):
    vm = unpacked.folder / "jdk/lib/server"
    vm.mkdir(parents=True)
    (vm / "libjvm.so").touch()
    unpacked.hotasm("hsdis", "--install", "jdk")
    shutil.rmtree(unpacked.installation)
    assert all(path.startswith(f"{vm}/hsdis-libraries/") for path in loaded_by(*vm.glob("hsdis-*.so")).values())
