"""The JVM agent's reading of HotSpot's tables, on the real libjvm.dylib files of macOS."""
import platform
import re

import pytest

from harness import BUILD, CACHE, ROOT, check_call, install, jdk, once, slow, source

pytestmark = [once, pytest.mark.skipif(platform.machine() != "x86_64", reason="the loader is built for x86")]
INITIALISERS = r"(\w+) t __GLOBAL__sub_I_(?:vmStructs|jvmFlag|abstract_vm_version)\.cpp"
COMPILERS = {"x86_64": ["gcc"], "arm64": ["aarch64-linux-gnu-gcc", "-static"]}
EMULATORS = {"x86_64": [], "arm64": ["qemu-aarch64"]}


@pytest.fixture(scope="module")
def reader(shared_folder):
    def command_for(processor):
        program = shared_folder / f"hotspot_tables-{processor}"
        if not program.exists():
            check_call(*COMPILERS[processor], "-D_GNU_SOURCE", "-I.", source("hotspot_tables.c"), "jvm/vm_structs.c",
                       "common/loaded_macho.c", "-o", program, cwd=ROOT / "agents")
        return [*EMULATORS[processor], program]
    return command_for


def dylib(version, processor):
    path = CACHE / f"macos-jdk-{version}-{processor}/libjvm.dylib"
    return path if path.exists() else pytest.skip(f"macOS's JDK {version} for {processor} has not been fetched")


def ask(command, questions):
    answers = check_call(*command, input="\n".join(questions)).splitlines()
    assert len(answers) == len(questions), answers
    return dict(zip(questions, answers))


def questions_of_the_agent():
    text = "".join(path.read_text() for path in ROOT.glob("agents/jvm/*.c"))
    fields = re.findall(r'(?:vm_field\(|offset_of\(&is_complete,\s+)"([^"]+)",\s+"([^"]+)"', text)
    return sorted({*(f"field {type} {name}" for type, name in fields),
                   *(f"type {type} -" for type in re.findall(r'vm_type_size\("(\w+)"', text))})


@pytest.mark.parametrize("version, processor", [
    (17, "x86_64"), (21, "x86_64"), (25, "x86_64"), (21, "arm64"),
    pytest.param(17, "arm64", marks=slow), pytest.param(25, "arm64", marks=slow)])
def test_tables_have_all_that_they_have_on_linux(reader, version, processor):
    library = dylib(version, processor)
    symbols = check_call("llvm-nm", "--no-sort", library)
    on_macos = [*reader(processor), library, *re.findall(f"^{INITIALISERS}", symbols, re.MULTILINE)]
    on_linux = [*reader("x86_64"), jdk(version) / "lib/server/libjvm.so"]
    is_exported = re.search(r" ([dD]) _gHotSpotVMStructs\n", symbols)[1].isupper()
    assert is_exported == (version == 25)

    questions = questions_of_the_agent()
    found, expected = ask(on_macos, questions), ask(on_linux, questions)
    assert sum(answer not in ("", "0") for answer in expected.values()) > 60
    # A MethodData holds a mutex of the system's, and the end of an nmethod varies with the processor.
    may_move = "MethodData" if processor == "x86_64" else "MethodData|nmethod"
    for question, answer in found.items():
        compared = slice(1 if re.search(may_move, question) else None)
        assert answer.split()[compared] == expected[question].split()[compared], question

    heaps = re.search(r" [sSbB] __ZN9CodeCache6_heapsE\n", symbols).start()
    answers = ask(on_macos, ["static CodeCache _heaps", "flag MaxInlineSize -", "untested - -",
                             "constants CompLevel_full_optimization -"])
    assert list(answers.values()) == [symbols[heaps - 16:heaps].lstrip("0"), "35", "0",
                                      "CompLevel_full_optimization=4 "]


def test_library_without_its_local_symbols_has_no_tables(reader, folder):
    check_call("llvm-strip", "-x", dylib(17, "x86_64"), "-o", folder / "libjvm.dylib")
    assert check_call(*reader("x86_64"), folder / "libjvm.dylib") == "no tables\n"


def test_provider_of_probes_shows_as_a_section_which_is_how_monos_is_found(reader):
    library = dylib(17, "x86_64")
    initialisers = re.findall(f"^{INITIALISERS}", check_call("llvm-nm", "--no-sort", library), re.MULTILINE)
    answers = ask([*reader("x86_64"), library, *initialisers], ["section __dof_hotspot -", "section __dof_mono -"])
    assert list(answers.values()) == ["1", "0"]


def test_jvm_for_another_processor_runs_and_is_left_alone(lab):
    """The agent is built as the other half of a universal library would be, as far as its start goes."""
    agent = install(lab.folder / "other") / "lib/hotasm/libhotasm-jvm.so"
    objects = [path for path in BUILD.glob("agents/CMakeFiles/hotasm-jvm.dir/**/*.o")
               if path.name != "spool_writer.c.o"]
    check_call("gcc", "-shared", "-fPIC", "-D_GNU_SOURCE", "-DHOTASM_CLOCK=CLOCK_MONOTONIC", "-I.", "-I../src",
               '-DHOTASM_ARCHITECTURE="aarch64"', "common/spool_writer.c", *objects, "-o", agent, cwd=ROOT / "agents")
    lab.binary = lab.folder / "other/bin/hotasm"
    report = lab.profile(jdk(17) / "bin/java", "-version")
    assert "Rosetta" in report.diagnostic("unknown-code") and not report.weight("sources", name="interpreter")
