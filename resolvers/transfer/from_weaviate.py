"""Copies a running Weaviate's classes, tenants and objects, by the same use cases as the REST routes.

An object that is here already, and is no older than Weaviate's, is left alone. So a copy that was cut short can be run
again, and so can one that is to catch up.
"""

from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta

from ...model.actor import Actor
from ...model.base import Json
from ...model.classes.declared import DeclaredClass
from ...model.errors import BadInput, LimitExceeded, RememberError, quoted
from ...model.times import format_time, parse_time
from ...policy.rewrite import everything_of, scope_of
from ...policy.view import owner_view
from ...sources.weaviate_server import WeaviateServer
from ..access.acting import as_owner_of
from ..classes import declaring, tenants
from ..classes.edits import Edit, Mode
from ..classes.finding import find_declared
from ..classes.writing import write_objects
from ..core.class_vectors import expected_length, uses_model
from ..core.context import RequestContext
from ..core.services import Services
from .importing import Stage

ACTIVE = (None, "HOT", "ACTIVE")
EPOCH = datetime.fromtimestamp(0, UTC)


@dataclass(frozen=True, slots=True)
class Counts:
    class_name: str
    tenant: str
    there: int
    here: int


@dataclass(slots=True)
class Copy:
    counts: list[Counts] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    """What was not copied, and why."""
    notes: dict[str, None] = field(default_factory=dict)


def _is_reference(property: Json) -> bool:
    return property["dataType"][0][:1].isupper()


def _time(given: Json, name: str) -> datetime:
    return EPOCH + timedelta(milliseconds=given.get(name) or 0)


class _Copier:
    def __init__(self, services: Services, source: WeaviateServer, user: str, embed_again: bool, stage: Stage) -> None:
        self._services, self._source, self._user = services, source, user
        self._embed_again, self._stage = embed_again, stage
        self.done = Copy()

    def _ctx(self) -> RequestContext:
        """Each step is a request of its own, as far as the limits go."""
        return RequestContext(self._services, Actor(self._user, channel="cli", is_service=True, owns_every_tenant=True))

    async def declare(self, given: Json) -> bool:
        """Without its references, since classes may refer to each other."""
        known = (await self._services.current_catalog()).by_class_name.get(given["class"])
        try:
            if not (known and known.is_declared):
                plain = [each for each in given.get("properties") or () if not _is_reference(each)]
                await declaring.declare(self._ctx(), given | {"properties": plain})
        except (BadInput, LimitExceeded) as fault:
            self.done.problems.append(f"The class {given['class']} was not copied: {fault.message}")
            return False
        return True

    async def add_properties(self, given: Json) -> None:
        known = (await find_declared(self._ctx(), given["class"])).stored_names
        for each in given.get("properties") or ():
            try:
                if each["name"] not in known:
                    await declaring.add_property(self._ctx(), given["class"], each)
            except BadInput as fault:
                self.done.problems.append(f"{given['class']}.{each['name']} was not copied: {fault.message}")

    async def _keeps_vectors(self, declared: DeclaredClass, page: list[Json]) -> bool:
        if not uses_model(self._services, declared):
            return True
        lengths = {len(each["vector"]) for each in page if each.get("vector")}
        keeps = not self._embed_again and lengths <= {await expected_length(self._services, declared)}
        model = self._services.embedder.name
        kept = f"kept its vectors. Unless {model} made them, delete the class and copy it with --embed-again"
        self.done.notes[f"{declared} {kept if keeps else f'was embedded again, with {model}'}."] = None
        return keeps

    async def _store(self, declared: DeclaredClass, tenant: str, page: list[Json]) -> None:
        everything = everything_of(tenant, declared, self._services.clock())
        stored = await self._services.index.fetch(everything, (each["id"] for each in page))
        changed_here = {id: parse_time(hit.row()["updated_at"]) for id, hit in stored.items()}
        keeps_vectors, edits = await self._keeps_vectors(declared, page), []
        for each in page:
            if each["id"] in changed_here and changed_here[each["id"]] >= _time(each, "lastUpdateTimeUnix"):
                continue
            times = format_time(_time(each, "creationTimeUnix")), format_time(_time(each, "lastUpdateTimeUnix"))
            try:
                edit = Edit.of(declared, Mode.UPSERT, each if keeps_vectors else each | {"vector": None})
                edits.append(replace(edit, checks_targets=False, times=times))
            except BadInput as fault:
                self.done.problems.append(f"{declared} {each['id']} was not copied: {fault.message}")
        if edits:
            async with as_owner_of(self._ctx(), tenant) as ctx:
                for edit, outcome in zip(edits, await write_objects(ctx, declared, None, edits), strict=True):
                    if isinstance(outcome, RememberError):
                        self.done.problems.append(f"{declared} {edit.id} was not copied: {outcome.message}")

    async def _copy_tenant(self, declared: DeclaredClass, name: str | None) -> None:
        tenant, counted, listed = name or self._user, await self._source.count(declared.class_name, name), 0
        progress = self._stage(f"{declared} of {tenant}", counted)
        async for page in self._source.pages(declared.class_name, name):
            await self._store(declared, tenant, page)
            progress(len(page))
            listed += len(page)
        here = await self._services.index.count(scope_of(owner_view(tenant, self._services.clock()), declared))
        self.done.counts.append(Counts(declared.class_name, tenant, listed if counted is None else counted, here))

    async def copy_objects(self, class_name: str, has_tenants: bool) -> None:
        declared = await find_declared(self._ctx(), class_name)
        for name in declared.references if has_tenants else ():
            if not all(each.definition.multiTenancyConfig.enabled for each in declared.targets(name)):
                note = "refers to a class without tenants. A reference stays within its tenant, so those lead nowhere."
                self.done.notes[f"{declared}.{declared.label(name)} {note}"] = None
        if not has_tenants:
            await self._copy_tenant(declared, None)
        for each in await self._source.tenants(class_name) if has_tenants else ():
            if each.get("activityStatus") in ACTIVE:
                await tenants.put_tenants(self._ctx(), class_name, [{"name": each["name"]}], are_new=True)
                await self._copy_tenant(declared, each["name"])
            else:  # To read it might activate it, which is a change.
                said = f"The tenant {quoted(each['name'])} of {class_name} is not active, and was not copied."
                self.done.problems.append(f"{said} Activate it in Weaviate, and run this again.")


async def copy_from_weaviate(
    services: Services, source: WeaviateServer, user: str, stage: Stage, *, embed_again: bool = False
) -> Copy:
    """The objects of a class without tenants become the user's."""
    copier = _Copier(services, source, user, embed_again, stage)
    classes = [each for each in await source.classes() if await copier.declare(each)]
    for each in classes:
        await copier.add_properties(each)
    for each in classes:
        await copier.copy_objects(each["class"], bool((each.get("multiTenancyConfig") or {}).get("enabled")))
    return copier.done
