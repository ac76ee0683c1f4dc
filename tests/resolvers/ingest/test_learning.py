import pytest

from remember.model.times import parse_time
from remember.resolvers.jobs.scheduler import run_tasks
from remember.resolvers.volatile.stored_settings import remove_as_operator
from remember.sources.search_results import weather_place
from support.mcp import connect
from support.pdfs import pdf
from support.volatile import SET, TASKS, read
from support.web import stub_web

LEARN = """mutation($input: WebSearchInput!) {
    learnFromSearch(input: $input) { results { kind saved note } volatile documents prefetch_registered }
}"""
RECALL = "query($query: String!) { recall(query: $query) { content source namespace age_seconds } }"
FORECAST = {"url": "https://weather.com/today/l/1", "title": "Today", "content": "Showers, 9 degrees"}


async def learn(user, query, *results, **options):
    results = [{"url": each} if isinstance(each, str) else each for each in results]
    return await user.one(LEARN, input={"query": query, "results": results, **options})


@pytest.mark.parametrize("city", ["Amsterdam", "New York"])
@pytest.mark.parametrize("way", ["graphql", "mcp"])
async def test_a_weather_search_is_cached_and_then_fetched_every_morning(world, ann, outside, city, way):
    world.clock.set(parse_time("2030-03-01T12:00:00Z"))
    await ann.prefer("display.timezone", "Europe/Amsterdam")
    query, results = f"What's the weather in {city}?", [FORECAST, {"url": "https://open-meteo.com/en", "content": "9"}]
    async with connect(world, ann) as agent:

        async def learned():
            if way == "graphql":
                return await learn(ann, query, *results)
            return await agent.use("learn_from_search", query=query, results=[each | {"rank": 1} for each in results])

        async def recalled():
            return (
                await ann.one(RECALL, query=query)
                if way == "graphql"
                else (await agent.use("recall", query=query))["hits"]
            )

        assert [(each["volatile"], each["prefetch_registered"]) for each in (await learned(), await learned())] == [
            (2, 1),
            (2, 0),
        ]
        assert sorted(hit["content"] for hit in await recalled()) == ["9", "Today\nShowers, 9 degrees"]
        world.clock.advance(minutes=61)
        assert await recalled() == [] and outside.requests == []
        world.clock.set(parse_time("2030-03-02T05:00:00Z"))
        await run_tasks(world.services)
        world.clock.advance(hours=2)
        [hit] = await recalled()
    assert hit["content"].startswith(f"Weather in {city}, ")
    assert (hit["source"], hit["namespace"], hit["age_seconds"] // 3600) == ("volatile", "weather", 2)
    assert [(task["key"], task["cron"]) for task in await ann.one(TASKS)] == [(city.lower(), "0 6 * * *")]


async def test_results_are_classed_by_their_host_and_path(ann):
    await ann.one(SET, key="learning.ephemeral_sites", value=["status.example"])
    kinds = {
        "https://site.example/Paper.PDF?download=1#page=2": "pdf",
        "https://site.example/?file=a.pdf": "skip",
        "https://WWW.Reuters.com/world": "ephemeral",
        "https://finance.yahoo.com/quote/IBM": "ephemeral",
        "https://yahoo.com/sports": "skip",
        "https://casinos.nl/": "skip",
        "https://weather.com.site.example/weather.com": "skip",
        "https://eu.status.example/": "ephemeral",
        "not an address": "skip",
    }
    learned = await learn(ann, "anything", *kinds)
    assert [each["kind"] for each in learned["results"]] == list(kinds.values())
    assert (learned["volatile"], learned["documents"], learned["prefetch_registered"]) == (3, 0, 0)


async def test_a_news_site_is_prefetched_once_it_has_a_feed(ann):
    learned = await learn(ann, "nieuws", "https://nos.nl/artikel/1")
    assert learned["prefetch_registered"] == 0 and "news.feeds.nos" in learned["results"][0]["note"]
    await ann.one(SET, key="news.feeds.nos", value="https://mirror.example/nos.xml")
    await ann.one(SET, key="news.feeds.local", value="https://feeds.post.example/all")
    links = "https://nos.nl/artikel/1", "https://nos.nl/artikel/2", "https://www.post.example/ferry"
    assert (await learn(ann, "nieuws", *links))["prefetch_registered"] == 2
    assert [(task["key"], task["cron"]) for task in await ann.one(TASKS)] == [
        ("local", "0 */6 * * *"),
        ("nos", "0 */6 * * *"),
    ]


async def test_a_task_that_cannot_run_yet_says_so(world, ann):
    learned = await learn(ann, "weather in Paris", FORECAST)
    assert learned["prefetch_registered"] == 1 and "sources.enabled" in learned["results"][0]["note"]
    await stub_web(world)
    assert (await learn(ann, "weather in Paris", FORECAST))["results"][0]["note"] is None


async def test_the_options_apply(world, ann):
    learned = await learn(ann, "weather in Paris", FORECAST, register_prefetch=False, volatile_ttl=60)
    assert (learned["volatile"], await ann.one(TASKS)) == (1, [])
    world.clock.advance(seconds=61)
    learned = await learn(ann, "weather in Paris", FORECAST, save_volatile=False)
    assert (learned["prefetch_registered"], await read(ann, "web", FORECAST["url"])) == (1, None)


async def test_pdfs_are_saved_only_when_asked_and_allowed(world, ann):
    web = await stub_web(world)
    web.serve("https://site.example/tides.pdf", pdf("High tide comes twice a day."), "application/pdf")
    results = "https://site.example/gone.pdf", {"url": "https://site.example/tides.pdf", "title": "Tides"}
    assert (await learn(ann, "tides", *results))["documents"] == 0 and web.requests == []
    learned = await learn(ann, "tides", *results, save_documents=True)
    assert learned["documents"] == 1 and "HTTP 404" in learned["results"][0]["note"]
    hits = await ann.one('{ recall(query: "high tide comes twice a day") { source title page } }')
    assert hits == [{"source": "document", "title": "Tides", "page": 1}]
    assert (await learn(ann, "tides", *results, save_documents=True))["documents"] == 0
    await remove_as_operator(world.services, None, "sources.enabled")
    assert "sources.enabled" in (await learn(ann, "tides", *results, save_documents=True))["results"][1]["note"]


def test_the_place_of_a_weather_query():
    places = {
        "What’s the weather like in San Francisco today?": "san francisco",
        "weather forecast for tomorrow in Rio de Janeiro": "rio de janeiro",
        "Weather for St. Louis, Missouri this weekend.": "st. louis, missouri",
        "what will the weather in The Hague be on Friday": "the hague",
        "weather in Zürich for the next 5 days": "zürich",
        "temperature in Berlin in fahrenheit": "berlin",
        "New York weather forecast": "new york",
        "weather Utrecht": "utrecht",
        "Oslo 10 day forecast": "oslo",
        "what's the weather like right now?": "here",
        "weather near me": "here",
        "how does weather affect mood": None,
        "best weather app": None,
        "trains in Berlin": None,
    }
    assert {query: weather_place(query) for query in places} == places
