"""Drives real headless Chromium or Firefox over a page, and notices console errors and requests."""
import json
import os
import shutil

import pytest

from harness import CACHE, ROOT, wait_until

ENTER, BACKSPACE, ESCAPE, TAB, SHIFT = "\ue007", "\ue003", "\ue00c", "\ue004", "\ue008"
PAGE_DOWN, END, DOWN, CONTROL = "\ue00f", "\ue010", "\ue015", "\ue009"
USUAL_SCREEN = 1440, 900
AXE = ROOT / "web/node_modules/axe-core/axe.min.js"
CHROMIUM_OPTIONS = ["--headless=new", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage",
                    "--disable-background-networking", "--disable-component-update",
                    "--host-resolver-rules=MAP * ~NOTFOUND"]
FIREFOX_PREFERENCES = {"network.dns.disabled": True, "dom.ipc.processPrelaunch.enabled": False}
TAKE_FIREFOX_MESSAGES = """
const messages = Services.console.getMessageArray().map(each => each.message);
Services.console.reset();
return messages.filter(message => message.includes('{file: "file:'));
"""
ALL_ROWS = """
const [list, done] = [document.querySelector(arguments[0]), arguments[1]], rows = [];
const height = parseInt(list.style.getPropertyValue('--row')), pane = list.querySelector('.window');
for (list.scrollTop = 0;; list.scrollTop += list.clientHeight - 2 * height) {
    list.dispatchEvent(new Event('scroll'));
    pane.querySelectorAll('.row').forEach((row, at) =>
        rows[parseInt(pane.parentElement.style.paddingTop) / height + at] =
            [...row.children].map(cell => cell.textContent));
    if (list.scrollTop + list.clientHeight >= list.scrollHeight - 1)
        break;
}
done(rows);
"""


class Browser:
    def __init__(self, driver):
        self.driver = driver
        self.driver.set_script_timeout(120)
        self.actions = lambda: pytest.importorskip("selenium.webdriver").ActionChains(self.driver, duration=0)
        self.resize(*USUAL_SCREEN)

    def resize(self, width, height):
        raise NotImplementedError

    def complaints(self):
        """Console messages and requests for anything but the page itself, since the last call."""
        raise NotImplementedError

    def open(self, path, fragment=""):
        self.driver.get("about:blank")
        self.driver.get(path.as_uri() + fragment)
        self.wait_for_page()

    def follow(self, fragment):
        """Goes to another address of the same page, as a link does."""
        self.driver.execute_async_script("addEventListener('hashchange', () => arguments[1](), {once: true});"
                                         "location.hash = arguments[0]", fragment)
        self.settle()

    def reload(self):
        self.driver.refresh()
        self.wait_for_page()

    def back(self):
        before = self.address()
        self.driver.back()
        wait_until(lambda: self.address() != before)
        self.settle()

    def address(self):
        return self.evaluate("location.hash")

    def wait_for_page(self):
        wait_until(lambda: self.texts("main > *, body > .empty"))
        assert not self.texts("body > .empty")
        self.settle()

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

    def type(self, selector, text):
        """Replaces the text of a field."""
        self.click(selector)
        self.actions().key_down(CONTROL).send_keys("a").key_up(CONTROL).perform()
        self.press(text, ENTER)

    def tab_to(self, text):
        """Moves the focus by keys alone, forwards or backwards, to the control whose text starts so."""
        is_there = "document.activeElement.matches('main *, nav *') && document.activeElement.textContent" \
                   ".startsWith(arguments[0])"
        is_later = """[...document.querySelectorAll('a, button, [tabindex]')].some(each =>
            each.textContent.startsWith(arguments[0]) &&
            document.activeElement.compareDocumentPosition(each) & Node.DOCUMENT_POSITION_FOLLOWING)"""
        keys = [TAB] if self.evaluate(is_later, text) else [SHIFT, TAB]
        for _ in range(60):
            if self.evaluate(is_there, text):
                return
            self.driver.switch_to.active_element.send_keys(*keys)
        pytest.fail(f"Tab does not reach {text!r}")

    def rows(self, selector):
        """The cells of all rows of a list, read by scrolling through it."""
        return self.driver.execute_async_script(ALL_ROWS, selector)

    def accessibility_faults(self):
        """What axe-core finds against WCAG 2.1 AA and its own best practices."""
        if not AXE.exists():
            pytest.skip("axe-core is not installed")
        self.driver.execute_script(f"if (!window.axe) {{ {AXE.read_text()} }}")
        faults = self.driver.execute_async_script(
            "window.axe.run({resultTypes: ['violations']}).then(result => arguments[0](result.violations))")
        return [(fault["id"], node["html"][:200], node["failureSummary"])
                for fault in faults for node in fault["nodes"]]


class Chromium(Browser):
    def __init__(self):
        webdriver = pytest.importorskip("selenium.webdriver")
        if not shutil.which("chromedriver"):
            pytest.skip("chromedriver is not installed")
        options = webdriver.ChromeOptions()
        for option in CHROMIUM_OPTIONS:
            options.add_argument(option)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
        service = webdriver.chrome.service.Service(shutil.which("chromedriver"))
        super().__init__(webdriver.Chrome(service=service, options=options))

    def resize(self, width, height):
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride",
                                    {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False})

    def complaints(self):
        events = [json.loads(entry["message"])["message"] for entry in self.driver.get_log("performance")]
        requests = [event["params"] for event in events if event["method"] == "Network.requestWillBeSent"]
        return [entry["message"] for entry in self.driver.get_log("browser")] + [
            each["request"]["url"] for each in requests if each["documentURL"].startswith("file:")
            and each["request"]["url"] not in (each["documentURL"].split("#")[0], "data:,")]


class Firefox(Browser):
    def __init__(self):
        webdriver = pytest.importorskip("selenium.webdriver")
        geckodriver = shutil.which("geckodriver") or shutil.which(CACHE / "geckodriver/bin/geckodriver")
        if not shutil.which("firefox-esr") or not geckodriver:
            pytest.skip("Firefox or geckodriver is not installed")
        options = webdriver.FirefoxOptions()
        options.binary_location = shutil.which("firefox-esr")
        options.add_argument("-headless")
        for name, value in FIREFOX_PREFERENCES.items():
            options.set_preference(name, value)
        service = webdriver.firefox.service.Service(str(geckodriver), log_path=os.devnull,
                                                    service_args=["--allow-system-access"])
        super().__init__(webdriver.Firefox(service=service, options=options))

    def resize(self, width, height):
        self.driver.set_window_size(width, height)
        inner_width, inner_height = self.evaluate("[innerWidth, innerHeight]")
        self.driver.set_window_size(2 * width - inner_width, 2 * height - inner_height)

    def complaints(self):
        # The driver hands over no logs. A request would break the page's security policy, which is a message too.
        with self.driver.context(self.driver.CONTEXT_CHROME):
            return self.driver.execute_script(TAKE_FIREFOX_MESSAGES)


BROWSERS = {"chromium": Chromium, "firefox": Firefox}
