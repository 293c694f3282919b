"""The ways of building and packaging tests/programs/debug_data."""
import os
import re
import shutil
from dataclasses import dataclass

from harness import ROOT, check_call
from symbolizer import tool

SOURCES = ROOT / "tests/programs/debug_data"
UNITS = ["main.cc", "plain.c", "unused.c", "other.cc", "assembled.S"]
COMPILERS = ["gcc", "clang", "clang-19"]
LINKERS = ["bfd", "gold", "lld", "mold"]
# These are the program's own functions that hold real instructions, and none of the C library's.
OWN_FUNCTIONS = r"^main|churn|twin|rare|complain|scaled|other_unit|assembled|Mixer|repeat|stir|twice|Hidden|4main"


@dataclass(frozen=True)
class Build:
    """`pruning` holds the linker's flags that llvm-symbolizer cannot be trusted with. The reference lacks them."""

    flags: str
    linking: str = ""
    pruning: str = ""
    compilers: tuple = tuple(COMPILERS)
    linkers: tuple = tuple(LINKERS)
    is_lossy: bool = False  # The DWARF itself leaves out most of the inlined calls, and the cold parts of functions.


GCC, CLANGS = ("gcc",), ("clang", "clang-19")
FOLDING = ("gold", "lld", "mold")
GC, ICF = "-Wl,--gc-sections", "-Wl,--icf=all"
BUILDS = {
    "dwarf2": Build("-gdwarf-2"),
    "dwarf2-strict": Build("-gdwarf-2 -gstrict-dwarf", compilers=GCC, is_lossy=True),
    "dwarf3": Build("-gdwarf-3"),
    "dwarf4": Build("-gdwarf-4"),
    "dwarf5": Build("-gdwarf-5"),
    "dwarf4-64": Build("-gdwarf-4 -gdwarf64"),
    "dwarf5-64": Build("-gdwarf-5 -gdwarf64"),
    "types4": Build("-gdwarf-4 -fdebug-types-section"),
    "types5": Build("-gdwarf-5 -fdebug-types-section"),
    "g1": Build("-g1"),
    "g3": Build("-g3"),
    "O0": Build("-g -O0"),
    "O3": Build("-g -O3 -funroll-loops"),
    "Os": Build("-g -Os"),
    "own-line-programs": Build("-gdwarf-4 -gno-as-loc-support", compilers=GCC),
    "embedded-source": Build("-gdwarf-5 -gembed-source", compilers=CLANGS),
    "block-sections": Build("-gdwarf-5 -fbasic-block-sections=all", compilers=CLANGS),
    "unique-names": Build("-g -funique-internal-linkage-names -fdebug-info-for-profiling", compilers=CLANGS),
    "patchable": Build("-g -fpatchable-function-entry=5,2 -fcf-protection", compilers=CLANGS),
    "lto": Build("-g -flto", "-g -O2 -flto", compilers=GCC, linkers=("bfd", "gold", "mold")),
    "lto4": Build("-gdwarf-4 -flto", "-gdwarf-4 -O2 -flto -flto-partition=max", compilers=GCC, linkers=("bfd",)),
    "full-lto": Build("-g -flto", "-O2 -flto", compilers=CLANGS, linkers=("lld",)),
    "thin-lto": Build("-g -flto=thin", "-O2 -flto=thin", compilers=CLANGS, linkers=("lld",)),
    "full-lto-split": Build("-g -flto -gsplit-dwarf", "-O2 -g -flto -gsplit-dwarf", compilers=CLANGS, linkers=("lld",)),
    "thin-lto-split": Build("-g -flto=thin -gsplit-dwarf", "-O2 -g -flto=thin -gsplit-dwarf", compilers=CLANGS,
                            linkers=("lld",)),
    "no-pie": Build("-g -fno-pie", "-no-pie"),
    "static": Build("-g", "-static"),
    "shared": Build("-g -fPIC", "-shared"),
    "openmp": Build("-g -fPIC -fopenmp", "-shared", compilers=GCC),
    "aarch64": Build("-g -fPIC --target=aarch64-linux-gnu", "--target=aarch64-linux-gnu -shared -nostdlib",
                     compilers=CLANGS, linkers=("lld",)),
    "prefix-dot4": Build("-gdwarf-4 -ffile-prefix-map={folder}=."),
    "prefix-dot5": Build("-gdwarf-5 -ffile-prefix-map={folder}=."),
    "prefix-elsewhere": Build("-g -fdebug-prefix-map={folder}=/else/where"),
    "linker-zlib": Build("-g -gz", "-Wl,--compress-debug-sections=zlib"),
    "split4": Build("-gdwarf-4 -gsplit-dwarf"),
    "split5": Build("-gdwarf-5 -gsplit-dwarf"),
    "split5-64": Build("-gdwarf-5 -gdwarf64 -gsplit-dwarf"),
    "split4-types": Build("-gdwarf-4 -gsplit-dwarf -fdebug-types-section"),
    "split5-types": Build("-gdwarf-5 -gsplit-dwarf -fdebug-types-section"),
    "split5-zlib": Build("-gdwarf-5 -gsplit-dwarf -gz"),
    "split4-single": Build("-gdwarf-4 -gsplit-dwarf=single", compilers=CLANGS),
    "split5-single": Build("-gdwarf-5 -gsplit-dwarf=single", compilers=CLANGS),
    "split5-inlining": Build("-gdwarf-5 -gsplit-dwarf -fsplit-dwarf-inlining", compilers=CLANGS),
    "gc4": Build("-gdwarf-4 -ffunction-sections", pruning=GC),
    "gc5": Build("-gdwarf-5 -ffunction-sections", pruning=GC),
    "gc-units": Build("-g", pruning=GC),
    "gc-g1": Build("-g1 -ffunction-sections", pruning=GC),
    "gc-split": Build("-g -gsplit-dwarf -ffunction-sections", pruning=GC),
    "gc-minus-one": Build("-g -ffunction-sections", linkers=("lld",),
                          pruning=f"{GC},-z,dead-reloc-in-nonalloc=.debug_*=0xffffffffffffffff"),
    "icf4": Build("-gdwarf-4 -ffunction-sections -fno-ipa-icf", pruning=f"{GC} {ICF}", linkers=FOLDING),
    "icf5": Build("-gdwarf-5 -ffunction-sections -fno-ipa-icf", pruning=ICF, linkers=FOLDING),
}


def compile_units(folder, compiler, flags):
    """Compiles a copy of the sources, with the objects in a folder of their own, and returns their relative paths."""
    shutil.copytree(SOURCES, folder / "src")
    (folder / "obj").mkdir()
    flags = [flag for flag in flags.format(folder=folder).split() if flag != "-fno-ipa-icf" or compiler == "gcc"]
    for unit in UNITS:
        check_call(tool(compiler), "-O2", "-w", "-fno-exceptions", "-Isrc/include", *flags, "-c", f"src/{unit}", "-o",
                   f"obj/{unit}.o", cwd=folder)
    return [f"obj/{unit}.o" for unit in UNITS]


def link(folder, compiler, linker, flags, name="program"):
    tool(f"ld.{linker}")
    (folder / "bin").mkdir(exist_ok=True)
    check_call(compiler, f"-fuse-ld={linker}", "-Wl,--build-id", *(f"obj/{unit}.o" for unit in UNITS), *flags.split(),
               "-o", f"bin/{name}", cwd=folder)
    return folder / "bin" / name


def build(folder, flags="-g", linking="", compiler="gcc", linker="bfd"):
    compile_units(folder, compiler, flags)
    return link(folder, compiler, linker, linking)


def build_id(binary):
    return re.search(r"Build ID: (\w+)", check_call("readelf", "-n", binary))[1]


def move_debug_data(binary, debug_file, *options, linked=True, objcopy="objcopy"):
    debug_file.parent.mkdir(parents=True, exist_ok=True)
    check_call(objcopy, "--only-keep-debug", *options, binary, debug_file)
    check_call(objcopy, "--strip-all", *([f"--add-gnu-debuglink={debug_file}"] if linked else []), binary)
    return debug_file


def by_build_id(root, binary):
    digits = build_id(binary)
    return root / f"usr/lib/debug/.build-id/{digits[:2]}/{digits[2:]}.debug"


def share_with_dwz(file, supplement, *options):
    """dwz moves what two files have in common, so it is given a twin."""
    supplement.parent.mkdir(parents=True, exist_ok=True)
    twin = shutil.copy(file, f"{file}.twin")
    check_call(tool("dwz"), "-m", supplement, *options, file, twin)
    os.unlink(twin)
    assert re.search(r"\.gnu_debugaltlink|\.debug_sup", check_call("readelf", "-SW", file))


def pack_split_files(binary, packer):
    split_files = sorted(binary.parents[1].glob("obj/*.dwo"))
    check_call(tool(packer), "-o", f"{binary}.dwp", *split_files, timeout=60)
    for path in split_files:
        path.unlink()


# Each of the following takes a binary in FOLDER/bin, and changes it in place, or returns where it has moved to.
def objcopy_with(*options, objcopy="objcopy"):
    def change(binary):
        before = binary.read_bytes()
        check_call(tool(objcopy), *options, binary)
        assert binary.read_bytes() != before
    return change


def debuglink(*options, folder=".", objcopy="objcopy"):
    def change(binary):
        move_debug_data(binary, binary.parent / folder / "symbols.dbg", *options, objcopy=tool(objcopy))
    return change


def debuglink_without_build_id(binary):
    check_call("objcopy", "--remove-section=.note.gnu.build-id", binary)
    debuglink()(binary)


def unlinked_debug_file(binary):
    move_debug_data(binary, binary.with_suffix(".debug"), linked=False)


def debug_package(binary):
    """As Debian makes them: dwz, and then compressed files by build id. The folder serves as the root."""
    root, name = binary.parents[1], "usr/lib/debug/.dwz/package.debug"
    share_with_dwz(binary, root / name, "-M", f"/{name}")
    check_call("objcopy", "--compress-debug-sections", root / name)
    move_debug_data(binary, by_build_id(root, binary), "--compress-debug-sections", linked=False)


def linked_debug_package(binary):
    """As Fedora makes them: the build id is a link, and dwz's file is named relative to where that leads."""
    root = binary.parents[1]
    debug_file = move_debug_data(binary, root / "usr/lib/debug/bin/program-1.debug", linked=False)
    share_with_dwz(debug_file, root / "usr/lib/debug/.dwz/package", "-r")
    link_name = by_build_id(root, binary)
    link_name.parent.mkdir(parents=True)
    link_name.symlink_to(os.path.relpath(debug_file, link_name.parent))


def dwz_alone(binary):
    check_call(tool("dwz"), binary)


def dwz(*options):
    return lambda binary: share_with_dwz(binary, binary.parents[1] / "share/common.debug", *options)


def packed_by(packer, then=lambda binary: None):
    return lambda binary: pack_split_files(binary, packer) or then(binary)


def compress_with_llvm(path):
    """Unlike GNU's, this objcopy also compresses sections that grow by it."""
    objcopy_with("--compress-debug-sections=zstd", objcopy="llvm-objcopy-19")(path)


def compress_package(binary):
    compress_with_llvm(binary.with_suffix(".dwp"))


def move_build(binary):
    old = binary.parents[1]
    return old.rename(old.with_name("moved")) / "bin" / binary.name


def gather_split_files(binary):
    for path in binary.parents[1].glob("obj/*.dwo"):
        path.rename(binary.parent / path.name)


@dataclass(frozen=True)
class Packaging:
    change: object
    flags: tuple = ("-gdwarf-4", "-gdwarf-5")
    compilers: tuple = tuple(COMPILERS)


SPLIT = ("-gdwarf-4 -gsplit-dwarf", "-gdwarf-5 -gsplit-dwarf")
SPLIT_WITH_TYPES = (*SPLIT, *(f"{flags} -fdebug-types-section" for flags in SPLIT))
# dwz cannot read the DWARF 5 of clang, llvm-dwp never ends on that of gcc, and GNU's dwp can read neither.
PACKAGINGS = {
    "zlib": Packaging(objcopy_with("--compress-debug-sections=zlib")),
    "zlib-gnu": Packaging(objcopy_with("--compress-debug-sections=zlib-gnu")),
    "zstd": Packaging(objcopy_with("--compress-debug-sections=zstd")),
    "llvm-zstd": Packaging(objcopy_with("--compress-debug-sections=zstd", objcopy="llvm-objcopy-19")),
    "no-aranges": Packaging(objcopy_with("--remove-section=.debug_aranges")),
    "no-locations": Packaging(objcopy_with("--remove-section=.debug_loc*", "--remove-section=.debug_frame")),
    "no-symbols": Packaging(objcopy_with("--strip-all", "--keep-section=.debug_*", objcopy="llvm-objcopy")),
    "debuglink": Packaging(debuglink()),
    "debuglink-hidden-zstd": Packaging(debuglink("--compress-debug-sections=zstd", folder=".debug")),
    "debuglink-llvm": Packaging(debuglink(objcopy="llvm-objcopy")),
    "debuglink-checksum": Packaging(debuglink_without_build_id),
    "debug-file-unlinked": Packaging(unlinked_debug_file),
    "debian": Packaging(debug_package, compilers=GCC),
    "fedora": Packaging(linked_debug_package, compilers=GCC),
    "dwz": Packaging(dwz_alone, compilers=GCC),
    "dwz-altlink": Packaging(dwz(), compilers=GCC),
    "dwz-altlink-clang": Packaging(dwz(), flags=("-gdwarf-4 -DMANY_TYPES -fno-eliminate-unused-debug-types",),
                                   compilers=CLANGS),
    "dwz-relative": Packaging(lambda binary: dwz("-r")(binary) or move_build(binary), compilers=GCC),
    "dwz-sup": Packaging(dwz("-5"), compilers=GCC),
    "dwz-sup-zstd": Packaging(lambda binary: dwz("-5")(binary) or compress_with_llvm(binary), compilers=GCC),
    "dwp": Packaging(packed_by("dwp"), flags=SPLIT_WITH_TYPES[::2]),
    "llvm-dwp": Packaging(packed_by("llvm-dwp-19"), flags=SPLIT_WITH_TYPES, compilers=CLANGS),
    "llvm-dwp-gcc": Packaging(packed_by("llvm-dwp-19"), flags=SPLIT_WITH_TYPES[::2], compilers=GCC),
    "dwp-zstd": Packaging(packed_by("llvm-dwp-19", compress_package), flags=SPLIT, compilers=CLANGS),
    "dwp-debuglink": Packaging(packed_by("llvm-dwp-19", debuglink()), flags=SPLIT[:1]),
    "moved": Packaging(move_build, flags=SPLIT),
    "moved-single": Packaging(move_build, flags=("-g -gsplit-dwarf=single",), compilers=CLANGS),
    "gathered": Packaging(gather_split_files, flags=SPLIT),
}
