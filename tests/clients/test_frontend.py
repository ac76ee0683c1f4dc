"""examples/frontend: typed from a running server's schema, built, and used in Chromium from another origin."""

import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from playwright.async_api import expect

from support.browser import chromium_context
from support.node import installed, output_of
from support.world import ROOT

FOLDER = ROOT / "examples/frontend"


@contextmanager
def hosted(folder):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


async def test_the_example_pages_writes_and_follows_changes(world, ann):
    installed(FOLDER)
    key, ids = await ann.key(), [await ann.remember(f"Note {number}") for number in range(12)]
    with hosted(FOLDER) as origin:
        async with world.serving(cors_origins=[origin]) as url, chromium_context() as context:
            await output_of("npm", "run", "build", cwd=FOLDER, GRAPHQL_URL=f"{url}/graphql", GRAPHQL_KEY=key)
            page, sent = await context.new_page(), []
            page.on("request", lambda request: request.method == "POST" and sent.append(request.post_data_json))
            await page.goto(origin)
            await use(page, ann, url, key, ids)

    listings = [body for body in sent if body["operationName"] == "Memories"]
    assert len(listings) >= 5
    assert sum("query" in body for body in listings) == 1, "the text is sent once, and after that its hash alone"


async def use(page, ann, url, key, ids):
    items = page.get_by_role("listitem")
    await page.get_by_label("Server").fill(f"{url}/graphql")
    for attempt, problem in [("rem_wrong", "That key is unknown"), (key, "")]:
        await page.get_by_label("Key").fill(attempt)
        await page.get_by_role("button", name="Connect").click()
        await expect(page.locator("#problem")).to_contain_text(problem)
    await expect(page.get_by_role("status")).to_have_text("10 of 12")
    await page.get_by_role("button", name="Show more").click()
    await expect(items).to_have_text([f"Note {number}" for number in reversed(range(12))])

    await ann.data('mutation($id: ID!) { updateMemory(id: $id, input: {content: "Edited"}) { id } }', id=ids[0])
    await expect(items.last).to_have_text("Edited")
    await page.get_by_label("New memory").fill("<b>Tea</b>")
    await page.get_by_role("button", name="Remember").click()
    await expect(items.first).to_have_text("<b>Tea</b>")
    await expect(page.locator("#problem")).to_be_empty()
