"""The HTML page of a whole javac run: its size, and the cost of scrolling a huge function."""
import subprocess
import sys
from pathlib import Path

from bench_javac import unpack_job
from pairs import HOTASM

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests/system"))

STEPS = 200

# Each step is laid out. 100 pixels are a notch of a wheel.
SCROLL = """(() => {
    const list = document.querySelector('.listing'), [steps, pixels] = arguments;
    for (let step = 0; step < steps; step++) {
        list.scrollTop = step * pixels % (list.scrollHeight - list.clientHeight);
        list.dispatchEvent(new Event('scroll'));
        list.querySelector('.window').getBoundingClientRect();
    }
})()"""


def thread_time(browser):
    """The page's CPU time, in ms."""
    metrics = browser.driver.execute_cdp_cmd("Performance.getMetrics", {})["metrics"]
    return 1000 * next(metric["value"] for metric in metrics if metric["name"] == "ThreadTime")


def make_page(folder, *arguments):
    subprocess.run([HOTASM, "run", "--format=html", "-o", "page.html", *arguments], cwd=folder, check=True,
                   capture_output=True)
    return folder / "page.html"


def run(folder: Path) -> None:
    from browser import Chromium
    from harness import ROOT, source
    javac, files = unpack_job(folder)
    for options in ([], ["-g"]):
        size = make_page(folder, *options, "--", *javac).stat().st_size
        print(f"  page of javac on {len(files)} files{' with stacks' * len(options)}: {size / 1e6:.2f} MB")
    subprocess.run(["gcc", "-O2", "-g", "-pthread", f"-I{ROOT}/include", source("phases.c")], cwd=folder, check=True)
    browser = Chromium()
    try:
        browser.open(make_page(folder, "--", "./a.out"), "#view=methods&search=huge")
        browser.click("a.row")
        browser.driver.execute_cdp_cmd("Performance.enable", {})
        for name, pixels in (("a notch of the wheel", 100), ("a jump to anywhere", 112_345)):
            before = thread_time(browser)
            browser.evaluate(SCROLL, STEPS, pixels)
            cost = (thread_time(browser) - before) / STEPS
            print(f"  {name}, in {browser.text('.title .muted')}: {cost:.1f} ms, {cost * 0.06:.2f} of a frame at 60 Hz")
    finally:
        browser.driver.quit()
