"""Chromium on a Remember in this process. REMEMBER_TEST_SCREENSHOTS names a folder for a picture of each screen."""

import os
import re
import shutil
from contextlib import asynccontextmanager
from pathlib import Path

import pytest
from playwright.async_api import async_playwright, expect

from remember.resolvers.accounts.sessions import sign_in_link

SIZES = {"phone": {"width": 375, "height": 740}, "wide": {"width": 1200, "height": 800}}
ELSEWHERE = re.compile(r"^https?://(?!127\.0\.0\.1[:/])")
LOOPBACK_ONLY = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
UNNAMED_CONTROLS = """() => [...document.querySelectorAll("input, select, textarea, button")]
  .filter((each) => !each.closest(".graphiql-container"))
  .filter((each) => !(each.labels.length || each.ariaLabel || (each.matches("button") && each.textContent)))
  .map((each) => each.outerHTML)"""

PATIENCE_MILLISECONDS = 60_000
expect.set_options(timeout=PATIENCE_MILLISECONDS)


class Browser:
    """Whatever goes wrong in the page is noted in `faults`: errors, policy violations, and requests to other hosts."""

    def __init__(self, world, url, page):
        self.world, self.url, self.page, self.faults = world, url, page, []
        self.main, self.dialog = page.locator("main"), page.locator("dialog")
        page.on("pageerror", lambda error: self.faults.append(str(error)))
        page.on("console", lambda message: self.faults.append(message.text) if message.type == "error" else None)

    async def refuse(self, route):
        self.faults.append(f"asked for {route.request.url}")
        await route.abort()

    def forgive(self, pattern):
        """Takes off the faults that a test has caused on purpose, of which there must be one."""
        others = [fault for fault in self.faults if not re.search(pattern, fault)]
        assert others != self.faults, f"nothing like {pattern} in {self.faults}"
        self.faults[:] = others

    async def link(self, user="me", page=""):
        return await sign_in_link(self.world.services, user, f"{self.url}/{page}")

    async def sign_in(self, user="me", at=None):
        await self.page.goto(await self.link(user))
        await self.sees(f"Signed in as {user}", self.page.locator("aside"))
        if at:
            await self.go(at)

    async def go(self, place):
        await self.page.goto(f"{self.url}/#/{place}")

    async def press(self, name, within=None):
        within = within or self.main
        either = within.get_by_role("button", name=name, exact=True).or_(
            within.get_by_role("link", name=name, exact=True)
        )
        await either.click()

    async def agree(self, name):
        await self.press(name, self.dialog)
        await expect(self.dialog).to_have_count(0)

    def field(self, name):
        return self.page.get_by_label(name, exact=True)

    def row(self, text):
        return self.main.locator(".rows > li").filter(has_text=text)

    async def sees(self, text, within=None):
        await expect(within or self.main).to_contain_text(text)

    async def look(self, name):
        """The screen fits both widths, and each of its controls has a name."""
        assert await self.page.evaluate(UNNAMED_CONTROLS) == []
        for size, viewport in SIZES.items():
            await self.page.set_viewport_size(viewport)
            assert await self.page.evaluate("document.documentElement.scrollWidth") <= viewport["width"], (name, size)
            if folder := os.environ.get("REMEMBER_TEST_SCREENSHOTS"):
                await self.page.evaluate("new Promise((done) => requestAnimationFrame(() => done(scrollTo(0, 0))))")
                whole = not await self.dialog.count()
                await self.page.screenshot(
                    path=Path(folder, f"{name}-{size}.png"), full_page=whole, animations="disabled"
                )


@asynccontextmanager
async def chromium_context():
    """A browser that can reach loopback alone."""
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("NO PAGE IS TESTED: there is no chromium on PATH")
    async with (
        async_playwright() as playwright,
        await playwright.chromium.launch(executable_path=program, args=LOOPBACK_ONLY) as chromium,
    ):
        context = await chromium.new_context(viewport=SIZES["wide"], timezone_id="Europe/Amsterdam", locale="en-US")
        context.set_default_timeout(PATIENCE_MILLISECONDS)
        yield context


@asynccontextmanager
async def browsing(world):
    async with world.serving() as url, chromium_context() as context:
        browser = Browser(world, url, await context.new_page())
        await context.route(ELSEWHERE, browser.refuse)
        yield browser
    assert browser.faults == []
