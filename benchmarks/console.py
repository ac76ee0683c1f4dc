"""How long each screen of the console takes to be usable with many memories, beside the same screen with 1,000.

python benchmarks/console.py FOLDER [MEMORIES]

It fills FOLDER the first time, and needs chromium on PATH. Both users are on one server and take turns. Each stores a
memory before every round, so that no answer comes from before the last write.
"""

import asyncio
import os
import shutil
import socket
import statistics
import subprocess
import sys
import uuid
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import httpx
from playwright.async_api import Page, async_playwright
from speed.corpus import Corpus

from remember.model.base import Json
from remember.model.built_in import MEMORY, RELATIONSHIP
from remember.model.collection import Collection
from remember.model.rows import make_row
from remember.resolvers.admin.sessions import sign_in_link
from remember.resolvers.core.embedding import row_vectors
from remember.resolvers.core.services import Services
from remember.server.config import Settings
from remember.server.wiring import open_services
from remember.stores.embedded import EmbeddedIndex
from remember.stores.index import PAGE, RowWrite
from remember.stores.records import Expect

FEW, ROUNDS, TURNS = 1000, 9, 20
PATIENCE_MILLISECONDS = 120_000


def id_of(number: int) -> str:
    return str(uuid.UUID(int=number + 1, version=4))


SCREENS = {
    "Memories": "",
    "Memories with a tag, and days": "?tag=tag1&from=2024-06-01&to=2025-06-01",
    "A search": "?query=w15+w200",
    "A search, half typed": "?query=w15+unfin",
    "Expired memories": "?show=expired",
    "A memory": f"memories/{id_of(1)}",
    "A message": f"memories/{id_of(6)}",
    "A new memory": "new",
    "The editor": f"memories/{id_of(1)}/edit",
    "Timeline": "timeline",
    "Conversations": "conversations",
    "A conversation": "conversations/chat-0",
    "Graph": "graph",
    "A memory's neighbours": f"graph/{id_of(1)}",
    "Trash": "trash",
    "Relationships in Trash": "trash/relationships",
    "Inbox": "inbox",
    "Sharing": "sharing",
    "View as": "sharing/view-as/friend",
    "View as, someone new": "sharing/view-as",
    "Audit trail": "sharing/audit",
    "Spaces": "spaces",
    "A space": "spaces/{space}",
    "A space's members": "spaces/{space}/members",
    "Documents": "documents",
    "A document": "documents/{document}",
    "Templates": "templates",
    "A template": "templates/{template}",
    "Classes": "classes",
    "Settings": "settings",
    "Keys": "keys",
    "Import and export": "transfer",
}
FRIENDS_SCREEN = "Shared with you", "sharing/from/{user}"
VISIT = """(place) => new Promise((done) => {
  const start = performance.now();
  history.pushState(null, "", `#/${place}`);
  dispatchEvent(new Event("hashchange"));
  const watch = new MutationObserver(() => {
    if (document.querySelector("main[aria-busy=true], main .loading, main [aria-busy=true]")) return;
    watch.disconnect();
    document.body.getBoundingClientRect();
    done(document.querySelector(".failed")?.textContent ?? performance.now() - start);
  });
  watch.observe(document.body, { subtree: true, childList: true, attributes: true });
})"""
ASK = """async (query) => {
  const { ask } = await import(new URL("core/api.js", document.querySelector("[type=module]").src));
  return ask(query);
}"""
STORE = 'mutation { createMemory(input: {content: "One more", tags: ["tag1"]}) { id } }'
FURNISH = """mutation {
  updatePreference(path: "privacy.allow_cross_user_access", value: true) { new_value }
  grantAccess(input: {accessor_user_id: "friend", trust_level: 0.5, excluded_tags: ["tag2"]}) { can_access }
  createSpace(input: {name: "Club"}) { id }
  addDocument(input: {title: "Boiler", text: "Bleed it yearly."}) { document { id } } }"""
FURNITURE = "{ me { user_id } spaces { id } documents { id } templates { id } }"


def memory(corpus: Corpus, number: int) -> Json:
    """Of ten, four are messages and one is on a topic. Of twenty, one is deleted and one has expired."""
    made = corpus.moment(corpus.random)
    fields: Json = {"id": id_of(number), "created_at": made, "updated_at": made, "tags": [f"tag{number % 7}"]}
    fields["content"] = corpus.words(corpus.random, 30) + " unfinished" * (number % 30 == 0)
    if number % 10 >= 6:
        chat, turn = divmod(number // 10 * 4 + number % 10 - 6, TURNS)
        return fields | {"role": "user", "context": {"conversation_id": f"chat-{chat}", "turn_number": turn + 1}}
    special = {1: {"topic": f"topic {number // 100}"}, 2: {"deleted_at": made}, 3: {"expires_at": made}}
    return fields | special.get(1 if number % 10 == 1 else number % 20, {})


def relationship(corpus: Corpus, number: int) -> Json:
    made, members = corpus.moment(corpus.random), [id_of(number + step) for step in (0, 1)]
    about = {"type": "relates_to", "observation": corpus.words(corpus.random, 8), "memory_ids": members}
    return {"id": str(uuid.uuid4()), "created_at": made, "updated_at": made, **about}


async def store(services: Services, corpus: Corpus, collection: Collection, fields: list[Json]) -> None:
    """With made-up vectors. Searches are embedded by the default model."""
    user = f"user-{corpus.size}"
    rows = [make_row(collection, each | {"user_id": user}) for each in fields]
    vectors = await row_vectors(services, [""] * len(rows), list(corpus.vectors(corpus.random, len(rows))))
    writes = [RowWrite(collection, row, vector, Expect.ABSENT) for row, vector in zip(rows, vectors, strict=True)]
    await services.index.write(user, writes)


async def links_to(folder: Path, sizes: list[int], url: str) -> list[str]:
    async with open_services(Settings(data_dir=folder)) as services:
        for size in sizes:
            corpus, user = Corpus(size), f"user-{size}"
            have = len(await services.index.row_ids(user, MEMORY)) if user in await services.index.tenants() else 0
            for start in range(have, size, PAGE):
                numbers = range(start, min(start + PAGE, size))
                await store(services, corpus, MEMORY, [memory(corpus, each) for each in numbers])
                await store(services, corpus, RELATIONSHIP, [relationship(corpus, each) for each in numbers[::10]])
            assert isinstance(services.index, EmbeddedIndex)
            await asyncio.to_thread(services.index.builder.build, user)  # As an import does before it ends.
        users = [*(f"user-{size}" for size in sizes), "friend"]
        return [await sign_in_link(services, user, f"{url}/") for user in users]


@asynccontextmanager
async def serving(folder: Path, port: int) -> AsyncIterator[None]:
    command = [str(Path(sys.executable).with_name("remember")), "serve", "--port", str(port)]
    settings = {"REMEMBER_DATA_DIR": str(folder), "REMEMBER_RATE_LIMIT": "0"}
    quiet = subprocess.DEVNULL
    server = await asyncio.create_subprocess_exec(*command, env=os.environ | settings, stdout=quiet, stderr=quiet)
    try:
        async with httpx.AsyncClient(transport=httpx.AsyncHTTPTransport(retries=8), trust_env=False) as client:
            await client.get(f"http://127.0.0.1:{port}/v1/.well-known/ready", timeout=60)
        yield
    finally:
        server.terminate()
        await server.wait()


async def details(page: Page) -> dict[str, str]:
    """The ids that the addresses of its user's screens need."""
    if not (await page.evaluate(ASK, FURNITURE))["spaces"]:
        await page.evaluate(ASK, FURNISH)
    own = await page.evaluate(ASK, FURNITURE)
    return {"user": own["me"]["user_id"]} | {
        each: own[f"{each}s"][0]["id"] for each in ("space", "document", "template")
    }


async def measure(pages: list[Page], friends: Page) -> dict[str, list[list[float]]]:
    screens = [(name, place, pages) for name, place in SCREENS.items()] + [(*FRIENDS_SCREEN, [friends] * len(pages))]
    ids = [await details(page) for page in pages]
    times: dict[str, list[list[float]]] = {name: [[] for _ in pages] for name, *_ in screens}
    for _ in range(ROUNDS):
        for page in pages:
            await page.evaluate(ASK, STORE)
        for name, place, visitors in screens:
            for page, own_ids, own in zip(visitors, ids, times[name], strict=True):
                own.append(await page.evaluate(VISIT, place.format_map(own_ids)))
                assert not isinstance(own[-1], str), (name, own[-1])
    return times


async def main(folder: Path, many: int) -> None:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    links = await links_to(folder, [FEW, many], f"http://127.0.0.1:{port}")
    async with serving(folder, port), async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--no-proxy-server"])
        *pages, friends = [await browser.new_page() for _ in links]
        await friends.goto(links[-1])  # First, so that neither user pays for the start of the browser.
        await friends.get_by_text("No memories yet").wait_for(timeout=PATIENCE_MILLISECONDS)
        for page, link in zip(pages, links, strict=False):
            await page.goto(link)
            await page.locator(".card").first.wait_for(timeout=PATIENCE_MILLISECONDS)
            print(f"The first page after a start: {await page.evaluate('performance.now()'):,.0f} ms")
        times = await measure(pages, friends)
    print(f"| Screen | {FEW:,} (ms) | {many:,} (ms) | Ratio | First visit: {FEW:,} | {many:,} |")
    for name, (small, large) in times.items():
        few, more = statistics.median(small), statistics.median(large)
        print(f"| {name} | {few:.0f} | {more:.0f} | {more / few:.1f} | {small[0]:.0f} | {large[0]:.0f} |")


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 100_000))
