import subprocess
import sys

import pytest

from harness import ROOT, once

pytestmark = once

HEADERS = ["src/base/text.h", "src/formats/spool.h", "src/formats/spool_layout.h", "src/capture/native/module.h",
           "src/collect/record/session.h", "src/import/import.h", "src/view/common/page.h", "src/extra/new.h",
           "agents/common/table.h", "agents/mono/code.h"]


def check(root):
    return subprocess.run([sys.executable, "-B", ROOT / "scripts/check_includes.py", root], capture_output=True,
                          text=True)


@pytest.mark.parametrize("source, header, fault", [
    ("src/view/a.c", '"base/text.h"', None),
    ("src/cli/a.c", '"import/import.h"', None),
    ("src/base/a.c", "<sys/types.h>", None),
    ("agents/jvm/a.c", '"formats/spool_layout.h"', None),
    ("agents/jvm/a.c", '"common/table.h"', None),
    ("src/base/a.h", '"view/common/page.h"', "view is not above base"),
    ("src/base/a.c", "<view/common/page.h>", "view is not above base"),
    ("src/base/a.c", '"../view/common/page.h"', "view is not above base"),
    ("src/import/a.c", '"collect/record/session.h"', "collect is not above import"),
    ("src/collect/a.c", '"import/import.h"', "import is not above collect"),
    ("src/profile/a.c", '"formats/spool.h"', "recording alone"),
    ("src/analyze/a.c", '"capture/native/module.h"', "recording alone"),
    ("src/view/a.c", '"import/import.h"', "recording alone"),
    ("src/cli/a.c", '"extra/new.h"', "src/extra is no layer"),
    ("src/cli/a.c", '"common/table.h"', "nothing from outside"),
    ("src/formats/timer_layout.h", '"base/text.h"', "stand alone"),
    ("agents/jvm/a.c", '"base/text.h"', "besides its own folder"),
    ("agents/jvm/a.c", '"formats/spool.h"', "besides its own folder"),
    ("agents/jvm/a.c", '"mono/code.h"', "besides its own folder"),
    ("bpf/a.c", '"collect/record/session.h"', "besides its own folder"),
    ("plugins/hsdis/a.c", '"view/common/page.h"', "besides its own folder"),
])
def test_an_include_is_judged_by_the_layers(folder, source, header, fault):
    for name in [*HEADERS, source]:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(f"/* A file. */\n#include {header}\n" if name == source else "")
    result = check(folder)
    assert result.returncode == bool(fault), result.stderr
    assert not fault or result.stderr.startswith(f"{source}:2: ") and fault in result.stderr


def test_a_tree_without_sources_does_not_pass(folder):
    assert "no sources" in check(folder).stderr
