"""What the tests of hotasm import share."""
import platform
import struct

import pytest

from harness import SAMPLES

on_x86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="expects x86-64 code")


def imported(lab, *files, report=(), status=0, **options):
    """The report of an import. Its `errors` are what the import printed."""
    errors = lab.hotasm("import", *files, env={"HOME": str(lab.folder)}, **options).stderr
    result = lab.report(*report, status=status)
    result.errors = errors
    return result


def write(lab, name, contents):
    (lab.folder / name).write_bytes(contents.encode() if isinstance(contents, str) else contents)
    return name


def public(name):
    if not (SAMPLES / name).exists():
        pytest.skip("the public samples are not in ../shared/samples")
    return SAMPLES / name


def counts(report, table="methods", key="name"):
    found = {}
    for row in report[table]:
        found[row[key]] = found.get(row[key], 0) + row["samples"][0]
    return found


def jitdump(pid, loads, created=0, machine=62, counts_cycles=False):
    """Each load is a time, an address, a name and bytes."""
    records = [struct.pack("<IIQIIQQQQ", 0, 57 + len(name) + len(code), time, pid, pid, address, address, len(code), 0)
               + name.encode() + b"\0" + code for time, address, name, code in loads]
    return struct.pack("<6IQQ", 0x4A695444, 1, 40, machine, 0, pid, created, counts_cycles) + b"".join(records)
