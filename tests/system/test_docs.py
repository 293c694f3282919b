"""The manual's links lead somewhere, and each of its pages can be found."""
import re

import pytest

from harness import ROOT, once
from manual import PAGES, anchors_of, links_of, name_of

pytestmark = once


def broken_links(page):
    broken = []
    for link in links_of(page.read_text()):
        if re.match(r"https?://", link):
            continue
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or anchor and anchor not in anchors_of(target.read_text()):
            broken.append(link)
    return broken


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_and_anchors_exist(page):
    assert broken_links(page) == []


def test_missing_file_and_missing_heading_are_noticed(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("# The JIT's `log`\n## Twice\n## Twice\n```sh\n# comment\n```\n"
                    "[a](#the-jits-log) [b](page.md#twice-1) [`c`](gone.md) [d\ne](#comment) `[f](code)`\n")
    assert broken_links(page) == ["gone.md", "#comment"]


def test_readme_leads_to_every_page():
    linked = {link.partition("#")[0] for link in links_of((ROOT / "README.md").read_text())}
    assert [name for name in map(name_of, PAGES) if name.startswith("docs/") and name not in linked] == []


def test_pages_that_the_sources_name_exist():
    folders = "src", "agents", "plugins", "web/src", "examples", "scripts"
    files = [path for folder in folders for path in (ROOT / folder).rglob("*") if path.is_file()]
    named = {name for path in files for name in re.findall(r"docs/[\w/-]+\.md", path.read_text(errors="replace"))}
    assert named and named - set(map(name_of, PAGES)) == set()


def test_glossary_is_in_alphabetical_order():
    terms = re.findall(r"^### (.*)", (ROOT / "docs/glossary.md").read_text().lower(), re.M)
    assert terms and terms == sorted(terms)
