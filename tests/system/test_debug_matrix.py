"""
Names, lines and inline chains against llvm-symbolizer, over compilers, linkers, flags and ways of packaging. Each way
runs once, with the compilers and linkers taking turns. ./dev test --all runs every combination.
"""
import itertools
import os
import re
import shutil
import subprocess

import pytest

from debug_builds import BUILDS, OWN_FUNCTIONS, PACKAGINGS, SOURCES, build, compile_units, link
from harness import check_call, once, slow
from symbolizer import Expectation, frames_by_address, functions_of, listed, same_name, tool

# These also run under the sanitizers. Between them they reach every part of the reader.
SANITIZED_WAYS = {"dwarf2", "split4", "split5-types", "icf5", "lto", "debian", "llvm-dwp", "zstd", "no-symbols"}


def matrix(ways, choices_of):
    for turn, (name, way) in enumerate(ways.items()):
        first, second = choices_of(way)
        chosen = (first[turn % len(first)], second[turn % len(second)])
        for pair in itertools.product(first, second):
            marks = [slow] if pair != chosen else [] if name in SANITIZED_WAYS else [once]
            yield pytest.param(way, *pair, id="-".join([name, *pair]).replace(" ", ""), marks=marks)


def assert_has_chains(chains, report, inlines=True):
    """Two tools that both find nothing agree, so the chain that the source dictates must be among those compared."""
    assert sum(any(frame.line for frame in chain) for chain in chains) > 30
    names = {tuple(frame.name.split(".")[0] for frame in chain) for chain in chains}
    assert not inlines or ("stir", "twice", "churn") in names
    assert not report.diagnostic("coarse-debug-info") or "for other code only" in report.diagnostic("coarse-debug-info")


@pytest.fixture(scope="module")
def objects(shared_folder):
    """Compiles once for all linkers."""
    folders = {}

    def compiled(compiler, flags):
        if (compiler, flags) not in folders:
            folder = shared_folder / f"objects-{len(list(shared_folder.glob('objects-*')))}"
            compile_units(folder, compiler, flags)
            folders[compiler, flags] = folder
        return folders[compiler, flags]
    return compiled


@pytest.mark.parametrize("way, compiler, linker", matrix(BUILDS, lambda way: (way.compilers, way.linkers)))
def test_each_way_of_building_has_llvms_frames(lab, objects, way, compiler, linker):
    folder = objects(compiler, way.flags)
    program = link(folder, compiler, linker, f"{way.linking} {way.pruning}")
    reference = link(folder, compiler, linker, way.linking, "reference") if way.pruning else None
    expected = Expectation(program, reference, "^churn|^main" if way.is_lossy else OWN_FUNCTIONS)
    if "--icf" in way.pruning:
        assert len([each for each in expected.functions if "twin" in each.symbols[0]]) == 1
    report = listed(lab, program, expected.functions)
    assert_has_chains(expected.check(report), report, not way.is_lossy)


SPELLED_OTHERWISE = {
    "conversion.cc": ("namespace { struct P { int v; operator long() const { return v * 7; } }; }\n"
                      "int main(int n, char **) { return (int)(long)P{n}; }", "cvl",
                      "(anonymous namespace)::P::operator long"),
    "alias.c": ("int __mix_new(int n) { return n * 7; }\n"
                'int mix_np(int) __attribute__((alias("__mix_new")));\nint main(void) {}', "mix_np", "mix_np")}


@once
@pytest.mark.parametrize("file", SPELLED_OTHERWISE)
def test_outermost_frame_keeps_its_symbol_where_dwarf_spells_it_otherwise(lab, file):
    text, pattern, name = SPELLED_OTHERWISE[file]
    (lab.folder / file).write_text(text)
    check_call("gcc", "-g", file, "-o", "program", cwd=lab.folder)
    report = listed(lab, lab.folder / "program", functions_of(lab.folder / "program", pattern))
    assert {chain[-1].name for chain in frames_by_address(report).values()} == {name}


def same_but_for_arguments(ours, theirs):
    """gcc gives a local function no mangled name, and spells the arguments of templates in its own way."""
    return same_name(ours, theirs) or ours.split("<")[0] == theirs.split("<")[0]


@pytest.mark.parametrize("way, compiler, flags", matrix(PACKAGINGS, lambda way: (way.compilers, way.flags)))
def test_each_way_of_packaging_keeps_the_frames_from_before(lab, way, compiler, flags):
    program = build(lab.folder / "build", flags, compiler=compiler)
    has_symbols = way is not PACKAGINGS["no-symbols"]
    # clang's assembler describes no functions, so only a symbol can name one.
    expected = Expectation(program, pattern=OWN_FUNCTIONS if has_symbols else OWN_FUNCTIONS.replace("|assembled", ""))
    expected.reference = shutil.copy(program, lab.folder / "reference")
    program = way.change(program) or program
    has_root = (program.parents[1] / "usr").exists()
    report = listed(lab, program, expected.functions, root=program.parents[1] if has_root else "/")
    assert_has_chains(expected.check(report, same_name if has_symbols else same_but_for_arguments), report)


def same_rust_name(ours, theirs):
    """llvm-symbolizer is asked for the short names, since it spells Rust's paths in another way."""
    stem = theirs.split("<")[0]
    return "$" not in ours and ("closure" in ours if stem.startswith("{closure") else stem in ours)


RUST_FLAGS = [
    pytest.param("-g", marks=once),
    pytest.param("-g -Csplit-debuginfo=packed -Csymbol-mangling-version=v0", marks=once),
    *(pytest.param(flags, marks=slow) for flags in [
        "-g -Csymbol-mangling-version=v0", "-Cdebuginfo=1", "-g -Csplit-debuginfo=packed",
        "-g -Csplit-debuginfo=unpacked", "-g -Clto", "-g -Clto=thin -Ccodegen-units=4", "-g -Copt-level=0",
        "-g -Ccodegen-units=4 -Csplit-debuginfo=packed", "-g -Clink-arg=-fuse-ld=bfd", "-g -Clink-arg=-fuse-ld=mold",
        "-g -Clink-arg=-fuse-ld=lld -Clink-arg=-Wl,--compress-debug-sections=zlib", "-g -Cdwarf-version=5",
        "-g -Clto -Csplit-debuginfo=packed", "-g -Cdwarf-version=5 -Csplit-debuginfo=packed",
        "-Cdebuginfo=line-tables-only"])]


@pytest.mark.parametrize("flags", RUST_FLAGS)
def test_rust_has_llvms_frames(lab, flags):
    optimisation = [] if "opt-level" in flags else ["-O"]
    built = subprocess.run([tool("rustc"), *optimisation, *flags.split(), SOURCES / "mixing.rs"], cwd=lab.folder,
                           capture_output=True, text=True)
    if built.returncode and re.search("unstable|unknown codegen option|debug info level|incorrect value", built.stderr):
        pytest.skip("this rustc is too old for these flags")
    assert built.returncode == 0, built.stderr
    expected = Expectation(lab.folder / "mixing", pattern="mixing|core3fmt5write", names="short")
    chains = expected.check(listed(lab, lab.folder / "mixing", expected.functions), same_rust_name)
    assert any(frame.name.endswith("größe") for chain in chains for frame in chain)
    assert "opt-level" in flags or max(map(len, chains)) >= 5


def same_go_name(ours, theirs):
    """Before Go 1.21, the runtime's table had "[...]" for type arguments. Symbols of assembly end in ".abi0"."""
    return same_name(ours, theirs) or ours.split("[")[0] == theirs.split("[")[0] and "[...]" in ours


GO_BUILDS = {"plain": "", "pie": "-buildmode=pie", "external": "-ldflags=-linkmode=external",
             "external-pie": "-buildmode=pie -ldflags=-linkmode=external",
             "lld-pie": "-buildmode=pie -ldflags=-linkmode=external~-extldflags=-fuse-ld=lld",
             "c-shared": "-buildmode=c-shared", "arm64": ""}
QUICK_GO_BUILDS = {("go", "plain"), ("/usr/bin/go", "plain"), ("/usr/bin/go", "lld-pie")}


@pytest.mark.parametrize("go, way", [
    pytest.param(go, way, marks=once if (go, way) in QUICK_GO_BUILDS else slow, id=f"{name}-{way}")
    for name, go in [("first-on-path", "go"), ("system", "/usr/bin/go")] for way in GO_BUILDS])
def test_stripped_go_has_the_frames_of_its_dwarf(lab, go, way):
    program = lab.folder / "mixing"
    with_c = [SOURCES / "with_c.go"] if "external" in GO_BUILDS[way] or way == "c-shared" else []
    environment = {**{key: value for key, value in os.environ.items() if key != "GOROOT"}, "GOTOOLCHAIN": "local",
                   **({"GOARCH": "arm64"} if way == "arm64" else {})}
    check_call(tool(go), "build", *(flag.replace("~", " ") for flag in GO_BUILDS[way].split()), "-o", program,
               SOURCES / "mixing.go", *with_c, cwd=lab.folder, env=environment)
    expected = Expectation(program, pattern=r"^main\.(?!_C)|^runtime\.(mallocgc|memmove|schedule)$")
    assert expected.check(listed(lab, program, expected.functions))
    expected.reference = shutil.copy(program, lab.folder / "reference")
    check_call(tool("llvm-strip-19", "llvm-strip"), "--strip-all", program)
    chains = expected.check(listed(lab, program, expected.functions), same_go_name)
    assert ["main.stir", "main.twice", "main.(*mixer).add", "main.churn"] in [
        [frame.name for frame in chain] for chain in chains]
