"""The HTML page of a whole javac run: its size, and the cost of scrolling a huge function."""
import statistics
import subprocess
import sys
from pathlib import Path

from bench_javac import unpack_job
from pairs import HOTASM

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests/system"))

# Each step is a whole new screen of rows, laid out.
SCROLL = """(() => {
    const list = document.querySelector('.listing'), times = [];
    for (let step = 0; step < 200; step++) {
        const start = performance.now();
        list.scrollTop = (step * 0.381966 % 1) * (list.scrollHeight - list.clientHeight);
        list.dispatchEvent(new Event('scroll'));
        list.querySelector('.window').getBoundingClientRect();
        times.push(performance.now() - start);
    }
    return times;
})()"""


def make_page(folder, *arguments):
    subprocess.run([HOTASM, "run", "--format=html", "-o", "page.html", *arguments], cwd=folder, check=True,
                   capture_output=True)
    return folder / "page.html"


def run(folder: Path) -> None:
    from browser import Browser
    from harness import ROOT, source
    javac, files = unpack_job(folder)
    for options in ([], ["-g"]):
        size = make_page(folder, *options, "--", *javac).stat().st_size
        print(f"  page of javac on {len(files)} files{' with stacks' * len(options)}: {size / 1e6:.2f} MB")
    subprocess.run(["gcc", "-O2", "-g", "-pthread", f"-I{ROOT}/include", source("phases.c")], cwd=folder, check=True)
    browser = Browser()
    try:
        browser.open(make_page(folder, "--", "./a.out"), "#view=methods&search=huge")
        browser.click("a.row")
        times = browser.evaluate(SCROLL)
        print(f"  a new screen of {browser.text('.title .muted')}: median {statistics.median(times):.1f} ms, "
              f"{statistics.median(times) / (1000 / 60):.2f} of a frame at 60 Hz")
    finally:
        browser.driver.quit()
