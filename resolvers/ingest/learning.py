"""Keeps what is worth keeping of a web search, and schedules what is likely to be asked again."""

import httpx

from ...model.document import DocumentAddition
from ...model.errors import BadInput, LimitExceeded, NotFound, RememberError
from ...model.learning import ClassedResult, Learned, WebResult, WebSearchInput
from ...model.volatile import Task, TaskInput, VolatileInput
from ...sources.addresses import web_url
from ...sources.search_results import NEWS_SITES, WEATHER_SITES, classify, is_on, site_of, weather_place
from ..core.context import RequestContext
from ..volatile.downloads import warn_if_sources_are_off
from ..volatile.refreshing import feeds_of
from ..volatile.stored_settings import effective
from ..volatile.tasks import add_task, mark_task_read
from ..volatile.volatile import store_volatile
from .adding import add_document_from_url

MAX_DOCUMENTS = 5
CACHED_CHARACTERS = 8000


def _prefetch(query: str, url: httpx.URL, feeds: dict[str, str]) -> TaskInput | None:
    if is_on(url, WEATHER_SITES):
        place = weather_place(query)
        what = f"Weather for {place}"
        return TaskInput(namespace="weather", key=place, cron="0 6 * * *", description=what) if place else None
    site = site_of(url)
    short = site.partition(".")[0]
    for name, feed_site in feeds.items():
        if name == short or is_on(url, [feed_site]):
            return TaskInput(namespace="news", key=name, cron="0 */6 * * *", description=f"News from {site}")
    if is_on(url, NEWS_SITES):
        raise NotFound(f"To have this site's news fetched, put its feed's address in the setting news.feeds.{short}.")
    return None


class _Learner:
    def __init__(
        self, ctx: RequestContext, given: WebSearchInput, feeds: dict[str, str], more_sites: list[str]
    ) -> None:
        self.ctx, self.given, self.feeds, self.more_sites = ctx, given, feeds, more_sites
        self.tasks: list[Task] = []
        self.downloads = 0

    async def learn(self, result: WebResult) -> ClassedResult:
        """A result that cannot be kept does not stop the others."""
        try:
            url = web_url(result.url)
        except BadInput as error:
            return ClassedResult(url=result.url, kind="skip", note=error.message)
        classed = ClassedResult(url=result.url, kind=classify(url, self.more_sites))
        try:
            if classed.kind == "pdf" and self.given.save_documents:
                addition = await self._save(result)
                classed.saved, classed.note = addition.added, None if addition.added else addition.message
            if classed.kind == "ephemeral" and self.given.save_volatile:
                await self._cache(result)
                classed.saved = True
            if classed.kind == "ephemeral" and self.given.register_prefetch:
                classed.note = await self._register(url)
        except RememberError as error:
            classed.note = error.message
        return classed

    async def _save(self, result: WebResult) -> DocumentAddition:
        self.downloads += 1
        if self.downloads > MAX_DOCUMENTS:
            raise LimitExceeded(f"One search saves {MAX_DOCUMENTS} PDFs. Add this one as a document, by its address.")
        return await add_document_from_url(self.ctx, result.url, result.title)

    async def _cache(self, result: WebResult) -> None:
        text = "\n".join(filter(None, (result.title, result.content))).strip()[:CACHED_CHARACTERS]
        data = {"url": result.url, "title": result.title, "query": self.given.query}
        fields = {"namespace": "web", "key": result.url, "content": text or result.url, "data": data}
        record = VolatileInput.parse(fields | {"ttl_seconds": self.given.volatile_ttl})
        await store_volatile(self.ctx, record, "search", about=self.given.query)

    async def _register(self, url: httpx.URL) -> str | None:
        """Gives the reason why the task cannot run yet, if there is one."""
        if not (wanted := _prefetch(self.given.query, url, self.feeds)):
            return None
        if task := await add_task(self.ctx, wanted, replace=False):
            self.tasks.append(task)
        mark_task_read(self.ctx, wanted.namespace, wanted.key)
        return await warn_if_sources_are_off(self.ctx)


async def learn_from_search(ctx: RequestContext, given: WebSearchInput) -> Learned:
    ctx.require_writable()
    feeds = {name: site for name, feed in (await feeds_of(ctx)).items() if (site := _site(feed.value))}
    more_sites = (await effective(ctx.services, ctx.actor.user_id, "learning.ephemeral_sites")).value
    lesson = _Learner(ctx, given, feeds, [*more_sites, *feeds.values()])
    classed: dict[str, ClassedResult] = {}
    for result in given.results:
        if result.url not in classed:
            classed[result.url] = await lesson.learn(result)
    saved = [each.kind for each in classed.values() if each.saved]
    return Learned(
        results=[classed[result.url] for result in given.results],
        volatile=saved.count("ephemeral"),
        documents=saved.count("pdf"),
        prefetch_registered=len(lesson.tasks),
        tasks=lesson.tasks,
    )


def _site(address: str) -> str | None:
    try:
        return site_of(web_url(address))
    except BadInput:
        return None
