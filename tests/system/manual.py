"""Reads the manual's Markdown pages."""
import re
from typing import NamedTuple

from harness import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
FENCED = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.M | re.S)


class Block(NamedTuple):
    language: str
    text: str


def name_of(page):
    return str(page.relative_to(ROOT))


def blocks_of(text):
    return [Block(*found) for found in FENCED.findall(text)]


def prose_of(text):
    return FENCED.sub("", text)


def links_of(text):
    return re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`]*`", "", prose_of(text)))


def anchors_of(text):
    """GitHub makes an anchor of each heading, and numbers the repeats."""
    anchors = []
    for heading in re.findall(r"^#+ (.*)", prose_of(text), re.M):
        anchor = plain = re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")
        repeats = 0
        while anchor in anchors:
            repeats += 1
            anchor = f"{plain}-{repeats}"
        anchors.append(anchor)
    return anchors
