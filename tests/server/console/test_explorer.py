import json
import re
import shutil
import subprocess
import tarfile

import pytest
from playwright.async_api import expect

from remember.server.routes.console import FOLDER
from support.browser import ELSEWHERE

ASSETS = [each["url"] for each in json.loads((FOLDER / "explorer" / "graphiql.json").read_text())]
PASTE = """(query) => document.querySelector(".graphiql-query-editor .CodeMirror").CodeMirror.setValue(query)"""
PASTE_AND_RUN = f"""(query) => {{ ({PASTE})(query); document.querySelector(".graphiql-execute-button").click() }}"""


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    """By address, each of GraphiQL's files, from the npm package that the address names."""
    folder = tmp_path_factory.mktemp("graphiql")
    places = {url: url.split("/", 4)[3:] for url in ASSETS}
    packages = sorted({package for package, _ in places.values()})
    command = ["npm", "pack", "--prefer-offline", "--ignore-scripts", *packages]
    if not shutil.which("npm") or subprocess.run(command, cwd=folder, capture_output=True).returncode:
        pytest.skip("GRAPHIQL IS NOT TESTED: npm could not fetch it")

    def read(package, path):
        with tarfile.open(folder / f"{package.replace('@', '-')}.tgz") as archive:
            return archive.extractfile(f"package/{path}").read()

    return {url: read(*place) for url, place in places.items()}


async def serve(ui, files):
    async def answer(route):
        url = route.request.url
        kind = "text/css" if url.endswith(".css") else "text/javascript"
        await route.fulfill(body=files[url], content_type=kind, headers={"access-control-allow-origin": "*"})

    await ui.page.route(ELSEWHERE, answer)


async def open_graphiql(ui, published):
    await serve(ui, published)
    await ui.page.goto(await ui.link(page="explorer"))
    await ui.sees("ByMeaning", ui.main.locator(".graphiql-query-editor"))


async def test_graphiql_opens_signed_in(published, ui, me):
    await open_graphiql(ui, published)
    await ui.main.get_by_role("tab").get_by_text("Counts").click()
    await ui.sees("groupBy", ui.main.locator(".graphiql-query-editor"))
    await ui.main.get_by_role("button", name=re.compile("Execute query")).click()
    await ui.sees('"recipe"', ui.main.locator(".result-window"))
    await ui.main.get_by_role("button", name="Show Documentation Explorer").click()
    await ui.sees("Root Types")
    assert ui.page.url == f"{ui.url}/explorer"
    await ui.look("explorer")


async def test_graphiql_runs_a_query_the_moment_it_is_pasted(published, ui, me):
    await open_graphiql(ui, published)
    for query, answer in {
        "query Pasted { named: __typename }": '"named": "Query"',
        "{ unnamed: __typename }": '"unnamed": "Query"',
        "query Broken {": "GRAPHQL_PARSE_FAILED",
    }.items():
        await ui.page.evaluate(PASTE_AND_RUN, query)
        await ui.sees(answer, ui.main.locator(".result-window"))


async def test_graphiql_runs_the_chosen_one_of_several_queries(published, ui, me):
    await open_graphiql(ui, published)
    await ui.page.evaluate(PASTE, "query One { one: __typename } query Two { two: __typename }")
    await ui.main.get_by_role("tab").get_by_text("One").wait_for()
    await ui.main.get_by_role("button", name=re.compile("Execute query")).click()
    await ui.page.get_by_role("menuitem", name="Two").click()
    await ui.sees('"two": "Query"', ui.main.locator(".result-window"))


async def test_other_bytes_do_not_run_and_every_example_works_without_graphiql(ui, me):
    await serve(ui, dict.fromkeys(ASSETS, b"window.ran = 1"))
    await ui.page.goto(await ui.link(page="explorer"))
    await ui.sees("GraphiQL could not be fetched")
    for name, found in {
        "ByMeaning": "distance",
        "Hybrid": "Lisbon trip",
        "Counts": "recipe",
        "Recall": "Likes jazz",
        "Explain": "deleted",
    }.items():
        await ui.field("Example").select_option(name)
        await ui.press("Run")
        await ui.sees(re.compile(f'"data".*{found}', re.S), ui.field("Answer"))
        await expect(ui.field("Answer")).not_to_contain_text('"errors"')
    await expect(ui.field("Example").locator("option")).to_have_count(5)
    await ui.field("Query").fill("{ mine }")
    await ui.field("Example").select_option("Counts")
    await ui.field("Example").select_option("My query 1")
    await expect(ui.field("Query")).to_have_value("{ mine }")
    await ui.look("plain-explorer")
    await ui.accessible()
    assert await ui.page.evaluate("window.ran") is None
    ui.forgive("integrity")
