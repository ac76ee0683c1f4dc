"""Chromium on a Remember in this process. REMEMBER_TEST_SCREENSHOTS names a folder for a picture of each screen."""

import asyncio
import os
import re
import shutil
from contextlib import asynccontextmanager
from pathlib import Path

import pytest
from playwright.async_api import async_playwright, expect

from remember.resolvers.admin.sessions import sign_in_link
from support.node import installed
from support.world import ROOT

CHECKERS = ROOT / "tests/js/console"
SIZES = {"phone": {"width": 375, "height": 740}, "wide": {"width": 1200, "height": 800}}
ELSEWHERE = re.compile(r"^https?://(?!127\.0\.0\.1[:/])")
LOOPBACK_ONLY = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
UNNAMED_CONTROLS = """() => [...document.querySelectorAll("input, select, textarea, button")]
  .filter((each) => !each.closest(".graphiql-container"))
  .filter((each) => !(each.labels.length || each.ariaLabel || (each.matches("button") && each.textContent)))
  .map((each) => each.outerHTML)"""
VIOLATIONS = """async () => (await axe.run({exclude: ".graphiql-container"}, {resultTypes: ["violations"]})).violations
  .flatMap((rule) => rule.nodes.map((node) => `${rule.id}: ${node.html}\\n${node.failureSummary}`))"""
# The address changes a moment before the page hears of it.
MARK_NAVIGATION = """navigation.addEventListener("navigate", (event) => {
  if (event.hashChange) document.documentElement.dataset.leaving = "";
});
addEventListener("hashchange", () => delete document.documentElement.dataset.leaving);"""
# A button that opens a dialog is busy until that is closed.
BUSY = "[data-leaving], #app:empty, .loading, [aria-busy=true]:not(body:has(dialog[open]) button), dialog:not([open])"

PATIENCE_MILLISECONDS = 60_000
expect.set_options(timeout=PATIENCE_MILLISECONDS)


@asynccontextmanager
async def late(page, text, *, served=True, address="**/graphql"):
    """Holds the next GraphQL request with `text` in it until the block ends, and gives a way to wait for it to be held.

    If it is `served`, the server has done its work by then and only the answer is late.
    """
    taken, held, released, delivered = (asyncio.Event() for _ in range(4))

    async def hold(route):
        if taken.is_set() or text not in (route.request.post_data or ""):
            return await route.fallback()
        taken.set()
        response = await route.fetch() if served else None
        held.set()
        await released.wait()
        await route.fulfill(response=response or await route.fetch())
        await (await route.request.response()).finished()
        return delivered.set()

    def until(event):
        return asyncio.wait_for(event.wait(), PATIENCE_MILLISECONDS / 1000)

    await page.route(address, hold)
    try:
        yield lambda: until(held)
        await until(held)
    finally:
        released.set()
    await until(delivered)


class Browser:
    """Whatever goes wrong in the page is noted in `faults`: errors, policy violations, and requests to other hosts.

    `sign_in`, `go`, `press` and `agree` return once the page has done all that follows from them.
    """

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
        await self.settled()
        if at:
            await self.go(at)

    async def settled(self):
        await expect(self.page.locator(BUSY)).to_have_count(0)

    async def go(self, place):
        await self.page.goto(f"{self.url}/#/{place}")
        await self.settled()

    def button(self, name, within=None):
        within = within or self.main
        return within.get_by_role("button", name=name, exact=True).or_(
            within.get_by_role("link", name=name, exact=True)
        )

    async def press(self, name, within=None):
        await self.button(name, within).click()
        await self.settled()

    async def agree(self, name):
        await self.press(name, self.dialog)
        await expect(self.dialog).to_have_count(0)

    def field(self, name):
        return self.page.get_by_label(name, exact=True)

    def row(self, text):
        return self.main.locator(".rows > li").filter(has_text=text)

    async def sees(self, text, within=None):
        await expect(within or self.main).to_contain_text(text)

    async def accessible(self):
        """The page, as it is now, breaks none of axe's rules."""
        source = await asyncio.to_thread(lambda: (installed(CHECKERS) / "axe-core/axe.min.js").read_text("utf-8"))
        await self.settled()
        if not await self.page.evaluate("'axe' in window"):
            await self.page.evaluate(source)  # The page's policy would refuse a script element.
        # Text that is still fading in has too little contrast.
        await self.page.evaluate("document.getAnimations().forEach((each) => each.cancel())")
        violations = await self.page.evaluate(VIOLATIONS)
        assert not violations, "\n\n".join(violations)

    async def look(self, name):
        """The screen fits both widths, and each of its controls has a name."""
        await self.settled()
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
        await context.add_init_script(MARK_NAVIGATION)
        await context.route(ELSEWHERE, browser.refuse)
        yield browser
    assert browser.faults == [], browser.faults
