"""examples/frontend: typed from a running server's schema, built, and used in Chromium from another origin."""

import asyncio
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from playwright.async_api import expect

from support.browser import chromium_context, late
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
    key, ids = await ann.key(), [await ann.remember(f"Note {number}") for number in range(11)]
    with hosted(FOLDER) as origin:
        async with world.serving(cors_origins=[origin]) as url, chromium_context() as context:
            await output_of("npm", "run", "build", cwd=FOLDER, GRAPHQL_URL=f"{url}/graphql", GRAPHQL_KEY=key)
            page, sent = await context.new_page(), []
            page.on("request", lambda request: request.method == "POST" and sent.append(request.post_data_json))
            await connect(page, ann, origin, url, key)
            await use(page, ann, ids)

    listings = [body for body in sent if body["operationName"] == "Memories"]
    assert len(listings) >= 5
    assert sum("query" in body for body in listings) == 1, "the text is sent once, and after that its hash alone"


async def connect(page, ann, origin, url, key):
    may_open = asyncio.Event()

    async def open_late(socket):
        await may_open.wait()
        socket.connect_to_server()

    await page.route_web_socket("**/graphql", open_late)
    await page.goto(origin)
    await page.get_by_label("Server").fill(f"{url}/graphql")
    for attempt, shown in [("rem_wrong", "That key is unknown"), (key, "10 of 11")]:
        await page.get_by_label("Key").fill(attempt)
        await page.get_by_role("button", name="Connect").click()
        await expect(page.locator("body")).to_contain_text(shown)
    await ann.remember("Note 11")  # No event tells of it.
    may_open.set()
    await expect(page.get_by_role("status")).to_have_text("10 of 12")


async def use(page, ann, ids):
    items, more = page.get_by_role("listitem"), page.get_by_role("button", name="Show more")
    await more.click()
    await expect(items).to_have_text([f"Note {number}" for number in reversed(range(12))])

    await ann.data('mutation($id: ID!) { updateMemory(id: $id, input: {content: "Edited"}) { id } }', id=ids[0])
    await expect(items.last).to_have_text("Edited")
    await page.get_by_label("New memory").fill("<b>Tea</b>")
    async with late(page, '"Remember"', served=False):
        await page.get_by_role("button", name="Remember").dblclick()
    await expect(items.first).to_have_text("<b>Tea</b>")
    await expect(page.get_by_label("New memory")).to_be_focused()
    assert (await ann.contents()).count("<b>Tea</b>") == 1

    # A second page that is asked for now would follow a first page that has moved on.
    async with late(page, '"Memories"') as held:
        await ann.remember("Coffee")
        await held()
        await more.click()
    await expect(page.get_by_role("status")).to_have_text("14 of 14")
    await expect(page.locator("#problem")).to_be_empty()
