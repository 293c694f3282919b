"""Drives real headless Chromium over a page, and notices console errors and requests."""
import json
import shutil

import pytest

from harness import wait_until

CHROMIUM_OPTIONS = ["--headless=new", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage",
                    "--window-size=1440,1000", "--disable-background-networking", "--disable-component-update",
                    "--host-resolver-rules=MAP * ~NOTFOUND"]
ALL_ROWS = """
const [list, done] = [document.querySelector(arguments[0]), arguments[1]], rows = [];
const height = parseInt(list.style.getPropertyValue('--row')), pane = list.querySelector('.window');
for (list.scrollTop = 0;; list.scrollTop += list.clientHeight - 2 * height) {
    list.dispatchEvent(new Event('scroll'));
    pane.querySelectorAll('.row').forEach((row, at) =>
        rows[parseInt(pane.style.top) / height + at] = [...row.children].map(cell => cell.textContent));
    if (list.scrollTop + list.clientHeight >= list.scrollHeight - 1)
        break;
}
done(rows);
"""


class Browser:
    def __init__(self):
        webdriver = pytest.importorskip("selenium.webdriver")
        if not shutil.which("chromedriver"):
            pytest.skip("chromedriver is not installed")
        options = webdriver.ChromeOptions()
        for option in CHROMIUM_OPTIONS:
            options.add_argument(option)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
        self.driver = webdriver.Chrome(service=webdriver.chrome.service.Service(shutil.which("chromedriver")),
                                       options=options)
        self.driver.set_script_timeout(120)
        self.actions = lambda: webdriver.ActionChains(self.driver, duration=0)

    def open(self, path, fragment=""):
        self.driver.get("about:blank")
        self.driver.get(path.as_uri() + fragment)
        wait_until(lambda: self.texts("main > *, body > .empty"))
        assert not self.texts("body > .empty")

    def evaluate(self, expression, *arguments):
        return self.driver.execute_script(f"return {expression}", *arguments)

    def settle(self):
        self.driver.execute_async_script("requestAnimationFrame(() => setTimeout(arguments[0]))")

    def find(self, selector, text=""):
        found = self.evaluate("[...document.querySelectorAll(arguments[0])].find("
                              "each => each.textContent.includes(arguments[1]))", selector, text)
        assert found, f"no {selector} with {text!r}"
        return found

    def texts(self, selector):
        return self.evaluate("[...document.querySelectorAll(arguments[0])].map(each => each.textContent)", selector)

    def text(self, selector):
        return self.texts(selector)[0]

    def click(self, selector, text=""):
        self.find(selector, text).click()
        self.settle()

    def press(self, *keys):
        self.actions().send_keys(*keys).perform()
        self.settle()

    def rows(self, selector):
        """The cells of all rows of a list, read by scrolling through it."""
        return self.driver.execute_async_script(ALL_ROWS, selector)

    def complaints(self):
        """Console messages and requests for anything but the page itself, since the last call."""
        events = [json.loads(entry["message"])["message"] for entry in self.driver.get_log("performance")]
        requests = [event["params"] for event in events if event["method"] == "Network.requestWillBeSent"]
        return [entry["message"] for entry in self.driver.get_log("browser")] + [
            each["request"]["url"] for each in requests if each["documentURL"].startswith("file:")
            and each["request"]["url"] not in (each["documentURL"].split("#")[0], "data:,")]
