"""Debug data in real runs: what is refused, what the report then says, and what the program's files do meanwhile."""
import os
import re
import shutil
import subprocess

import pytest

from debug_builds import (BUILDS, SOURCES, build, compile_units, link, move_debug_data, pack_split_files,
                          share_with_dwz)
from harness import AS_PLAIN_USER, check_call, needs_root, once, wait_until
from symbolizer import frames_by_address, functions_of, listed, tool

SPLIT = "-gdwarf-4 -gsplit-dwarf"


def examine(lab, program, functions=None, **options):
    """Returns the names and the lines of churn's frames, and what the report says of them."""
    report = listed(lab, program, functions or functions_of(program, "^churn$"), **options)
    frames = [frame for chain in frames_by_address(report).values() for frame in chain]
    return ({frame.name for frame in frames}, {frame.line for frame in frames} - {0},
            report.diagnostic("coarse-debug-info"))


def make_fifo(path):
    path.unlink()
    os.mkfifo(path)


def cut_short(path):
    os.truncate(path, path.stat().st_size // 2)


@pytest.mark.parametrize("spoil, cause", [
    (os.unlink, "plain.c.dwo, which was not found"), (make_fifo, "plain.c.dwo, which was not found"),
    (cut_short, "plain.c.dwo is damaged"),
    (lambda path: shutil.copy(path.with_name("other.cc.dwo"), path), "plain.c.dwo is from another build")])
def test_unusable_split_file_costs_only_the_inlined_calls_of_its_unit(lab, spoil, cause):
    program = build(lab.folder, SPLIT)
    spoil(lab.folder / "obj/plain.c.dwo")
    names, lines, diagnostic = examine(lab, program)
    assert names == {"churn"} and lines and cause in diagnostic
    names, _, diagnostic = examine(lab, program, functions_of(program, "Mixer"))
    assert "stir" in names and not diagnostic


def test_package_of_another_build_is_refused(lab):
    old = build(lab.folder / "old", f"{SPLIT} -O1")
    program = build(lab.folder / "new", SPLIT)
    pack_split_files(old, "dwp")
    shutil.copy(f"{old}.dwp", program.parent)
    assert "stir" in examine(lab, program)[0]
    shutil.rmtree(lab.folder / "new/obj")
    names, _, diagnostic = examine(lab, program)
    assert names == {"churn"} and "program.dwp is from another build" in diagnostic


@pytest.mark.parametrize("linking", ["", "-Wl,--build-id=none", "-Wl,--build-id=0x0123456789abcdef"])
def test_debug_file_of_another_build_is_refused(lab, linking):
    old, program = build(lab.folder / "old", "-g -O1", linking), build(lab.folder / "new", "-g", linking)
    functions = functions_of(program, "^churn$")
    debug_file = move_debug_data(program, program.with_suffix(".dbg"))
    move_debug_data(old, debug_file)
    _, lines, diagnostic = examine(lab, program, functions)
    assert not lines and "program.dbg is from another build" in diagnostic
    debug_file.unlink()
    assert "moved to program.dbg, which was not found" in examine(lab, program, functions)[2]


@needs_root
@once
def test_debug_file_that_the_user_may_not_read_is_named(lab):
    program = build(lab.folder)
    move_debug_data(program, program.with_suffix(".dbg")).chmod(0o600)
    assert "program.dbg may not be read" in lab.profile(program, prefix=AS_PLAIN_USER).diagnostic("coarse-debug-info")


@pytest.mark.parametrize("options", [[], ["-5"]])
def test_supplement_of_another_build_is_refused(lab, options):
    old, program = build(lab.folder / "old", "-g -O1"), build(lab.folder / "new")
    supplement = lab.folder / "common"
    share_with_dwz(program, supplement, *options)
    share_with_dwz(old, supplement, *options)
    names, lines, diagnostic = examine(lab, program)
    assert names == {"churn", "[unnamed]"} and lines and "common is from another build" in diagnostic
    make_fifo(supplement)
    assert "common was not found" in examine(lab, program)[2]


@pytest.mark.parametrize("section", [".debug_info", ".debug_abbrev", ".debug_line", ".debug_str", ".debug_line_str",
                                     ".debug_rnglists"])
def test_removed_section_is_named_and_leaves_no_wrong_line(lab, section):
    program = build(lab.folder, "-gdwarf-5")
    functions = functions_of(program, "^churn$")
    whole = frames_by_address(listed(lab, program, functions))
    check_call("objcopy", f"--remove-section={section}", program)
    report = listed(lab, program, functions)
    assert f"lacks the section {section};" in report.diagnostic("coarse-debug-info")
    for address, chain in frames_by_address(report).items():
        assert not chain or chain[0].line in (0, whole[address][0].line)


@pytest.mark.parametrize("compression, cause", [("none", "DWARF is damaged"), ("zstd", ".debug_line is damaged")])
def test_damaged_section_gives_no_lines(lab, compression, cause):
    program = build(lab.folder)
    check_call("objcopy", f"--compress-debug-sections={compression}", program)
    offset, size = re.search(r"\.debug_line +\w+ +\w+ (\w+) (\w+)", check_call("readelf", "-SW", program)).groups()
    with open(program, "r+b") as file:
        file.seek(int(offset, 16) + 24)
        file.write(b"\xfe" * (int(size, 16) - 24))
    _, lines, diagnostic = examine(lab, program)
    assert not lines and cause in diagnostic


@once
def test_folded_functions_without_declarations_get_no_lines(lab):
    compile_units(lab.folder, "clang", "-gline-tables-only -ffunction-sections")
    program = link(lab.folder, "clang", "lld", BUILDS["icf5"].pruning)
    _, lines, diagnostic = examine(lab, program, functions_of(program, "first_twin"))
    assert not lines and "folded several functions" in diagnostic


@once
def test_function_without_rows_does_not_get_the_line_before_it(lab):
    (lab.folder / "bare.c").write_text("""
        int before(int x) { return 3 * x; }
        __asm__(".text; .globl bare; .type bare, %function; bare: nop; nop; ret; .size bare, . - bare");
        int main(int count, char **words) { return before(count); }""")
    check_call("gcc", "-g", "bare.c", "-o", "bare", "-fno-toplevel-reorder", cwd=lab.folder)
    assert not examine(lab, lab.folder / "bare", functions_of(lab.folder / "bare", "^bare$"))[1]


def test_dwarf_names_a_function_whose_symbol_the_linker_discarded(lab):
    program = lab.cc("split.c", "-Wl,--discard-all")
    assert not functions_of(program, "^large$")
    assert lab.profile(program, 0.3)["methods"][0]["name"] == "large"


@once
def test_debug_file_is_not_held_open_and_may_be_deleted_meanwhile(lab):
    program = build(lab.folder)
    debug_file = move_debug_data(program, program.with_suffix(".dbg"))
    script = f"{program}; read line; ls -l /proc/$PPID/fd | grep -c dbg; rm {debug_file}"
    process = lab.start("record", "--", "sh", "-c", script, stdin=subprocess.PIPE)
    wait_until(lambda: '"churn"' in lab.start("report", "--format", "json").communicate()[0])
    assert process.communicate("\n")[0] == "0\n"
    assert lab.report()["innermost"][0]["name"] == "stir"


@needs_root
@once
def test_debug_data_in_another_mount_namespace_outlasts_its_process(lab):
    (lab.folder / "hidden").mkdir()
    (lab.folder / "mounted").mkdir()
    program = lab.cc("split.c", *SPLIT.split(), output="hidden/split")
    check_call(tool("dwp"), "-e", program)
    next(lab.folder.glob("hidden/*.dwo")).unlink()
    move_debug_data(program, program.with_suffix(".dbg"))
    report = lab.profile("unshare", "--mount", "sh", "-c", "mount --bind hidden mounted && exec mounted/split 1")
    assert report["innermost"][0]["name"] == "mix"


@once
@pytest.mark.parametrize("strip", [None, "--strip-sections"])
def test_go_without_symbols_and_dwarf_has_names_lines_and_inlined_calls(lab, strip):
    check_call(tool("go"), "build", "-ldflags=-s -w", "-o", "mixing", SOURCES / "mixing.go", cwd=lab.folder)
    if strip:
        check_call(tool("llvm-objcopy"), strip, lab.folder / "mixing")
    report = lab.profile("./mixing")
    assert report["methods"][0]["name"] == "main.churn"
    assert report.share("innermost", name="main.stir") > 20
    assert "mixing" not in report.diagnostic("coarse-debug-info")


@once
def test_go_table_of_an_unknown_version_is_not_guessed_at(lab):
    program = lab.folder / "mixing"
    check_call(tool("go"), "build", "-ldflags=-w", "-o", program, SOURCES / "mixing.go", cwd=lab.folder)
    offset = re.search(r"\.gopclntab +\w+ +\w+ (\w+)", check_call("readelf", "-SW", program))[1]
    with open(program, "r+b") as file:
        file.seek(int(offset, 16))
        file.write(b"\xfa")
    _, lines, diagnostic = examine(lab, program, functions_of(program, r"^main\.churn$"))
    assert not lines and "older than 1.18, or too new" in diagnostic
