"""A tab of a real Chromium, and what every page has to pass."""

import os
import re
from pathlib import Path

import pytest

from tests.support.processes import ROOT

_AXE = ROOT / "tests/web/node_modules/axe-core/axe.min.js"
_VIOLATIONS = """async () => (await axe.run({preload: false})).violations
    .filter(each => ["serious", "critical"].includes(each.impact))
    .map(each => `${each.id}: ${each.nodes[0].html}`)"""
_WIDE, _PHONE = {"width": 1280, "height": 800}, {"width": 375, "height": 740}
# What a browser logs of a form that was refused, as it should be.
_REFUSAL = re.compile(r"Failed to load resource: the server responded with a status of (?:4\d\d|503)")


class Tab:
    def __init__(self, context, origin, expects_refusals):
        self.page, self.faults, self.expects_refusals = context.new_page(), [], expects_refusals
        self.page.set_default_timeout(60_000)
        self.page.on("console", self._logged)
        self.page.on("pageerror", lambda error: self.faults.append(str(error)))
        self.page.on("request", lambda sent: sent.url.startswith((origin, "file:")) or self.faults.append(sent.url))
        self.page.on("response", lambda got: got.status == 500 and self.page.close())  # so that nothing waits
        self.page.on("dialog", self._asked)

    def _logged(self, message):
        if message.type == "error" and not (self.expects_refusals and _REFUSAL.match(message.text)):
            self.faults.append(message.text)

    def _asked(self, dialog):
        if dialog.type != "confirm":
            self.faults.append(f"a script ran: {dialog.message}")
        dialog.accept()

    def fill(self, **values):
        for name, value in values.items():
            self.page.locator(f"[name={name}]").first.fill(value)

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).first.click()

    def follow(self, name):
        self.page.get_by_role("link", name=name).first.click()

    def download(self, name):
        with self.page.expect_download() as started:
            self.page.locator("a, button", has_text=name).first.click()
        return started.value

    def check(self, name):
        """Wide and light, then dark on a phone. With SCREENSHOTS set, it leaves pictures in that folder."""
        if not _AXE.exists():
            (pytest.fail if os.environ.get("TESTS_MAY_NOT_SKIP") else pytest.skip)("run npm install in tests/web")
        self.page.wait_for_load_state()
        self.page.evaluate(_AXE.read_text(encoding="utf-8"))
        for size, scheme in ((_PHONE, "dark"), (_WIDE, "light")):
            self.page.set_viewport_size(size)
            self.page.emulate_media(color_scheme=scheme)
            if folder := os.environ.get("SCREENSHOTS"):
                language = self.page.locator("html").get_attribute("lang")
                self.page.screenshot(path=Path(folder, f"{name}-{language}-{size['width']}.png"), full_page=True)
            self.faults += [f"{name}: {each}" for each in self.page.evaluate(_VIOLATIONS)]
            if self.page.evaluate("document.documentElement.scrollWidth") > size["width"]:
                self.faults.append(f"{name} is wider than {size['width']}")
