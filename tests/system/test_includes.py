import subprocess
import sys

import pytest

from harness import ROOT, once

pytestmark = once

HEADERS = ["src/base/text.h", "src/formats/spool.h", "src/formats/spool_layout.h", "src/capture/native/module.h",
           "src/collect/record/recorder.h", "src/import/import.h", "src/view/common/page.h", "src/extra/new.h",
           "src/view/json/parts.h", "src/view/heap/new.h", "src/analyze/model/report.h", "src/analyze/code/values.h",
           "src/profile/select/windows.h", "agents/common/table.h", "agents/mono/code.h"]


def check(root):
    return subprocess.run([sys.executable, "-B", ROOT / "scripts/check_includes.py", root], capture_output=True,
                          text=True)


@pytest.mark.parametrize("source, header, fault", [
    ("src/view/text/a.c", '"base/text.h"', None),
    ("src/cli/a.c", '"import/import.h"', None),
    ("src/base/a.c", "<sys/types.h>", None),
    ("agents/jvm/a.c", '"formats/spool_layout.h"', None),
    ("agents/jvm/a.c", '"common/table.h"', None),
    ("src/base/a.h", '"view/common/page.h"', "view is not above base"),
    ("src/base/a.c", "<view/common/page.h>", "view is not above base"),
    ("src/base/a.c", '"../view/common/page.h"', "view is not above base"),
    ("src/import/a.c", '"collect/record/recorder.h"', "collect is not above import"),
    ("src/collect/os/a.c", '"import/import.h"', "import is not above collect"),
    ("src/profile/load/a.c", '"formats/spool.h"', "recording alone"),
    ("src/analyze/code/a.c", '"capture/native/module.h"', "recording alone"),
    ("src/view/text/a.c", '"import/import.h"', "recording alone"),
    ("src/view/text/a.c", '"view/common/page.h"', None),
    ("src/view/text/a.c", '"analyze/model/report.h"', None),
    ("src/view/common/a.c", '"view/json/parts.h"', "src/view/json is not above src/view/common"),
    ("src/view/text/a.c", '"view/json/parts.h"', "src/view/json is not above src/view/text"),
    ("src/view/text/a.c", '"analyze/code/values.h"', "a view analyses nothing"),
    ("src/view/text/a.c", '"profile/select/windows.h"', "a view analyses nothing"),
    ("src/cli/a.c", '"view/heap/new.h"', "not one of the sub-folders of view"),
    ("src/analyze/a.c", '"base/text.h"', "not one of the sub-folders of analyze"),
    ("src/cli/a.c", '"extra/new.h"', "src/extra is no layer"),
    ("src/cli/a.c", '"common/table.h"', "nothing from outside"),
    ("src/formats/timer_layout.h", '"base/text.h"', "stand alone"),
    ("agents/jvm/a.c", '"base/text.h"', "besides its own folder"),
    ("agents/jvm/a.c", '"formats/spool.h"', "besides its own folder"),
    ("agents/jvm/a.c", '"mono/code.h"', "besides its own folder"),
    ("bpf/a.c", '"collect/record/recorder.h"', "besides its own folder"),
    ("plugins/hsdis/a.c", '"view/common/page.h"', "besides its own folder"),
])
def test_an_include_is_judged_by_the_layers(folder, source, header, fault):
    for name in [*HEADERS, source]:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(f"/* A file. */\n#include {header}\n" if name == source else "")
    result = check(folder)
    assert result.returncode == bool(fault), result.stderr
    assert not fault or result.stderr.startswith(f"{source}:2: ") and fault in result.stderr


UP = "int up(void)\n{\n    return down();\n}\n"


@pytest.mark.parametrize("files, is_circle", [
    ({"a.h": "", "b.h": "", "a.c": '#include "base/b.h"', "b.c": '#include "base/a.h"'}, True),
    ({"a.h": "", "b.h": "", "a_linux.c": '#include "base/b.h"', "b.c": '#include "base/a.h"'}, True),
    ({"a.h": '#include "base/b.h"', "b.h": '#include "base/c.h"', "c.h": '#include "base/a.h"'}, True),
    ({"a.c": UP, "b.c": "int down(void)\n{\n    return up();\n}\n"}, True),
    ({"a.c": UP + "const int table[] = {1};\n", "b.c": "int down(void)\n{\n    return *table;\n}\n"}, True),
    ({"a.c": UP, "b.c": 'int down(void)\n{\n    return size("up") + thing->up; /* up() */\n}\n'}, False),
    ({"a.h": "", "a.c": '#include "base/a.h"', "a_linux.c": '#include "base/a.h"'}, False),
])
def test_a_circle_is_found_by_includes_and_by_names(folder, files, is_circle):
    (folder / "src/base").mkdir(parents=True)
    for name, text in files.items():
        (folder / "src/base" / name).write_text(text)
    result = check(folder)
    assert result.returncode == is_circle and ("in a circle" in result.stderr) == is_circle, result.stderr


def test_a_tree_without_sources_does_not_pass(folder):
    assert "no sources" in check(folder).stderr
