"""The Maven repository of ./dev package, used just as docs/install.md says."""
import hashlib
import io
import os
import re
import shlex
import shutil
import tarfile
import zipfile

import pytest

from c_libraries import newest_glibc_needed, old_glibc, unresolved
from harness import BUILD, CACHE, ROOT, check_call, slow

pytestmark = [slow, pytest.mark.skipif(not shutil.which("dpkg-query"), reason="packages are made on Debian")]
ARM_BUILD = ROOT / "build-arm-package"
BRIEFLY = "-f 1 -wi 1 -w 500ms -i 1 -r 500ms"
MAVEN = ["mvn", "-q", "-B", f"-Dmaven.repo.local={CACHE}/maven"]
COMPILERS = {"kotlin": ["org.jetbrains.kotlin.cli.jvm.K2JVMCompiler", "-no-stdlib", "-no-reflect"],
             "scala": ["scala.tools.nsc.Main"]}


@pytest.fixture(scope="module")
def repository(shared_folder):
    also = ["--also", ARM_BUILD] if ARM_BUILD.exists() else []
    check_call(ROOT / "scripts/package.sh", BUILD, shared_folder / "packages", *also, "repository")
    return shared_folder / "packages/maven"


@pytest.fixture
def snippet(repository):
    """Gives the one block of the page that has these words, with the repository's address filled in."""
    def find(words):
        blocks = re.findall(r"^```\w*\n(.*?)^```", (ROOT / "docs/install.md").read_text(), re.M | re.S)
        block, = [block for block in blocks if words in block]
        return block.replace("file:///path/to/maven", repository.as_uri())
    # Maven would take the jar of an earlier run.
    shutil.rmtree(CACHE / "maven/hotasm", ignore_errors=True)
    return find


@pytest.fixture
def run(lab):
    """Runs a command in the test's folder, where the only hotasm is the one that it gets from Maven."""
    def call(*command):
        lab.folder.chmod(0o755)
        return check_call(*command, cwd=lab.folder, env=lab.environment(
            HOTASM_CACHE=str(lab.folder / "cache"), GRADLE_USER_HOME=str(CACHE / "gradle-home"),
            JAVA_TOOL_OPTIONS=f"-Djava.io.tmpdir={lab.temporary}"))
    if shutil.which("hotasm"):
        pytest.skip("an installed hotasm would be used")
    return call


@pytest.fixture
def arm(repository, folder):
    with zipfile.ZipFile(*repository.glob("**/hotasm-jmh-*[0-9].jar")) as jar:
        jar.extractall(folder)
    tree = folder / "hotasmjmh/linux-aarch64"
    return tree if tree.exists() else pytest.skip("needs the build for Arm")


def assert_profiles_the_example(lab, output):
    assert re.search(r"^c2, level 4, .*columnFirst", output, re.M), output
    assert "MatrixWalk.java:" in output and list(lab.folder.glob("cache/*/bin/hotasm"))


def test_every_file_has_its_checksums_and_the_sources_are_whole(repository):
    files = [path for path in repository.rglob("*") if path.suffix in (".jar", ".pom", ".xml", ".tar")]
    by_kind = {re.sub(r".*\d", "", path.name): path for path in files}
    assert set(by_kind) == {".jar", ".pom", "-sources.jar", "-javadoc.jar", "-native-sources.tar", "maven-metadata.xml"}
    for path in files:
        for name in ("md5", "sha1", "sha256", "sha512"):
            assert path.with_name(f"{path.name}.{name}").read_text().strip() == \
                hashlib.new(name, path.read_bytes()).hexdigest()
    with zipfile.ZipFile(by_kind[".jar"]) as jar, zipfile.ZipFile(by_kind["-sources.jar"]) as sources:
        classes = {re.split(r"[$.]", name)[0] for name in jar.namelist() if re.fullmatch(r"(\w+/)?[^/]+\.class", name)}
        assert classes == {name[:-5] for name in sources.namelist() if name.endswith(".java")}
    with zipfile.ZipFile(by_kind["-javadoc.jar"]) as pages:
        assert "hotasm.html" in pages.namelist()
    with tarfile.open(by_kind["-native-sources.tar"]) as archive:
        names = " ".join(archive.getnames())
        assert re.search(r"elfutils_\S+\.orig", names) and re.search(r"libiberty_\S+\.orig", names)
        own, = [name for name in archive.getnames() if re.search(r"/hotasm-[\d.]+\.tar\.gz", name)]
        with tarfile.open(fileobj=io.BytesIO(archive.extractfile(own).read())) as inner:
            assert any(name.endswith("/cmake/portable.cmake") for name in inner.getnames())


def test_the_maven_snippet_gives_a_benchmarks_jar_that_profiles(lab, snippet, run):
    shutil.copytree(ROOT / "examples/jmh", lab.folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("target"))
    pom = lab.folder / "pom.xml"
    text, count = re.subn(r"<dependency>\s*<groupId>hotasm<.*?</dependency>", "", pom.read_text(), flags=re.S)
    assert count == 1
    pom.write_text(text.replace("<dependencies>", snippet("<repositories>").replace("</dependencies>", "")))
    build, benchmark = map(shlex.split, snippet("mvn package").splitlines())
    run(*MAVEN, "--strict-checksums", *build[1:])
    assert_profiles_the_example(lab, run(*benchmark, "columnFirst", *BRIEFLY.split()))


def test_a_plain_builds_jar_can_be_installed_for_the_example(lab, snippet, run):
    shutil.copytree(ROOT / "examples/jmh", lab.folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("target"))
    run(*MAVEN, *shlex.split(snippet("install:install-file").replace("=build/", f"={BUILD}/"))[1:])
    run(*MAVEN, "package")
    assert_profiles_the_example(
        lab, run("java", "-jar", "target/benchmarks.jar", "columnFirst", *BRIEFLY.split(), "-prof", "hotasm"))


def test_the_gradle_snippet_profiles(lab, snippet, run):
    gradle = CACHE / "gradle/bin/gradle"
    if not gradle.exists():
        pytest.skip("Gradle is not installed")
    (lab.folder / "src/main/java").mkdir(parents=True)
    shutil.copy(ROOT / "examples/jmh/src/main/java/example/MatrixWalk.java", lab.folder / "src/main/java")
    (lab.folder / "build.gradle").write_text(snippet("tasks.register"))
    _, task, arguments = shlex.split(snippet("gradle jmh"))
    assert_profiles_the_example(lab, run(gradle, "--no-daemon", task, f"{arguments} columnFirst {BRIEFLY}"))


@pytest.mark.parametrize("language", COMPILERS)
def test_a_benchmark_in_another_language_is_profiled_with_its_own_lines(lab, snippet, run, language):
    source, = ROOT.glob(f"tests/jmh/{language}/*")
    pom = (ROOT / "tests/jmh/pom.xml").read_text()
    (lab.folder / "pom.xml").write_text(pom.replace("<!-- SNIPPET -->", snippet("<repositories>")))
    run(*MAVEN, f"-Pjmh,{language}", "dependency:copy-dependencies", "-DoutputDirectory=jars")
    (lab.folder / "classes").mkdir()
    path = os.pathsep.join(["classes", *map(str, lab.folder.glob("jars/*.jar"))])
    run("java", "-cp", path, *COMPILERS[language], "-cp", path, "-d", "classes", source)
    run("java", "-cp", path, "org.openjdk.jmh.generators.bytecode.JmhBytecodeGenerator",
        "classes", "generated", "classes")
    run("javac", "-proc:none", "-cp", path, "-d", "classes", *lab.folder.glob("generated/**/*.java"))
    output = run("java", "-cp", path, "org.openjdk.jmh.Main", *BRIEFLY.split(), "-prof", "hotasm")
    line = next(number for number, text in enumerate(source.read_text().splitlines(), 1) if "* 37" in text)
    assert f"{source.name}:{line}" in output and "imul" in output, output


def test_the_arm_agents_load_under_the_oldest_glibc(arm):
    libraries = old_glibc("2.17", "aarch64")
    agents = [*arm.glob("lib/hotasm/*.so")]
    assert len(agents) == len([*BUILD.glob("portable/lib/hotasm/*.so")])
    for agent in agents:
        assert newest_glibc_needed(agent) <= (2, 17)
        assert unresolved(libraries / "ld-linux-aarch64.so.1", agent, libraries, ["qemu-aarch64"]) == []
        assert "ld-linux" not in check_call("readelf", "--dynamic", agent), "musl has no such file"


def test_the_arm_hotasm_reports_under_the_oldest_glibc_as_this_one_does(arm):
    libraries, program = old_glibc("2.28", "aarch64"), arm / "bin/hotasm"
    assert (2,) < newest_glibc_needed(program) <= (2, 28)
    report = ["report", max(ROOT.glob("tests/data/*.hotasm"))]
    loader = ["qemu-aarch64", "-E", "LD_BIND_NOW=1", libraries / "ld-linux-aarch64.so.1", "--library-path", libraries]
    assert check_call(*loader, program, *report) == check_call(BUILD / "bin/hotasm", *report)
