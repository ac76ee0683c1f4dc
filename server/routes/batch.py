"""Weaviate's `/v1/batch`. Each item has a result of its own, and the answer is 200 even if all have failed."""

import re
from collections import defaultdict
from collections.abc import Callable
from typing import Any

from fastapi import APIRouter
from starlette.responses import Response

from ...fairness.scheduling import give_way
from ...gql.weaviate.rest_filter import parse_rest_filter
from ...model.base import Json
from ...model.classes.beacons import Beacon, object_id
from ...model.classes.declared import DeclaredClass
from ...model.classes.properties import capitalized
from ...model.errors import BadInput, LimitExceeded, RateLimited, RememberError, quoted
from ...resolvers.access.views import open_view
from ...resolvers.classes.deleting import delete_objects
from ...resolvers.classes.edits import Edit, Mode
from ...resolvers.classes.finding import NoSuchClass, as_declared, find_declared
from ...resolvers.classes.writing import Stored, write_objects
from ...resolvers.core.context import RequestContext
from ...resolvers.query.references import with_visible_references
from ..bodies import json_response
from ..weaviate_rest import Call, Malformed, error_list, in_tenant, object_json, route, tenant_in, with_notes
from .objects import reference_property

SOURCE = re.compile(r"weaviate://[^/]*/([^/]+)/([^/]+)/([^/]+)")
FindClass = Callable[[object], DeclaredClass]
Outcome = tuple[DeclaredClass, Stored] | RememberError

router = APIRouter()


def _items(ctx: RequestContext, given: Any, name: str) -> list[Json]:
    if not isinstance(given, list | None) or not all(isinstance(each, dict) for each in given or ()):
        raise Malformed(f"The {name} of a batch are a list of JSON objects.")
    if not given:
        raise BadInput(f"invalid param '{name}': cannot be empty, need at least one for batching")
    if len(given) > (maximum := ctx.services.limits.max_results):
        raise LimitExceeded(f"A batch may have {maximum:,} {name}. Send smaller ones.", limit="max_results")
    return given


async def _write_part(
    ctx: RequestContext, declared: DeclaredClass, tenant: str | None, edits: list[Edit]
) -> list[Outcome]:
    try:
        async with in_tenant(ctx, tenant) as owner:
            written, view = await write_objects(owner, declared, tenant, edits), await open_view(owner, tenant)
            rows = [each.row for each in written if isinstance(each, Stored)]
            shown = iter(await with_visible_references(owner, view, declared, rows))
    except RateLimited:
        raise  # Clients send a batch again when told to wait, and only report the errors of its items.
    except RememberError as fault:
        return [fault] * len(edits)
    return [(declared, Stored(next(shown), each.vector)) if isinstance(each, Stored) else each for each in written]


async def _write(
    ctx: RequestContext, items: list[Json], read: Callable[[Json, FindClass], tuple[DeclaredClass, Edit]]
) -> list[Outcome]:
    ctx.require_writable()
    known, size = (await ctx.services.current_catalog()).by_class_name, ctx.services.limits.max_batch

    def find(name: object) -> DeclaredClass:
        if not isinstance(name, str) or capitalized(name) not in known:
            raise NoSuchClass(name)
        return as_declared(known[capitalized(name)])

    outcomes: dict[int, Outcome] = {}
    groups: dict[tuple[DeclaredClass, str | None], list[tuple[int, Edit]]] = defaultdict(list)
    for number, item in enumerate(items):
        await give_way()
        try:
            declared, edit = read(item, find)
            groups[declared, tenant_in(item.get("tenant"))].append((number, edit))
        except RememberError as fault:
            outcomes[number] = fault
    for (declared, tenant), numbered in groups.items():
        for start in range(0, len(numbered), size):
            part = dict(numbered[start : start + size])
            outcomes.update(zip(part, await _write_part(ctx, declared, tenant, [*part.values()]), strict=True))
    return [outcomes[number] for number in range(len(items))]


def _result(outcome: Outcome) -> Json:
    failed = isinstance(outcome, RememberError)
    return {"result": {"status": "FAILED", "errors": error_list(outcome)} if failed else {"status": "SUCCESS"}}


def _object_edit(item: Json, find: FindClass) -> tuple[DeclaredClass, Edit]:
    return (declared := find(item.get("class"))), Edit.of(declared, Mode.UPSERT, item)


@route(router, "POST", "/v1/batch/objects")
async def put_objects(call: Call) -> Response:
    items, answers = _items(call.ctx, call.json_object().get("objects"), "objects"), []
    for item, outcome in zip(items, await _write(call.ctx, items, _object_edit), strict=True):
        await give_way()
        if not isinstance(outcome, RememberError):
            declared, stored = outcome
            shown = object_json(declared, stored.row, None if item.get("vector") else stored.vector, item.get("tenant"))
            item = shown | ({"vector": item["vector"]} if item.get("vector") else {})
        answers.append(item | _result(outcome))
    return json_response([with_notes(call.ctx, answers[0]), *answers[1:]])


def _reference_edit(item: Json, find: FindClass) -> tuple[DeclaredClass, Edit]:
    """As in Weaviate, the target need not exist yet."""
    if not (source := isinstance(item.get("from"), str) and SOURCE.fullmatch(item["from"])):
        raise BadInput(f"`from` is like weaviate://localhost/CLASS/ID/PROPERTY, not {quoted(item.get('from'))}.")
    links = {reference_property(declared := find(source[1]), source[3]): [Beacon.parse(item.get("to"))]}
    return declared, Edit(Mode.MERGE, object_id(source[2]), links=links, checks_targets=False)


@route(router, "POST", "/v1/batch/references")
async def add_references(call: Call) -> Response:
    items = _items(call.ctx, call.json(), "references")
    outcomes = await _write(call.ctx, items, _reference_edit)
    return json_response([item | _result(outcome) for item, outcome in zip(items, outcomes, strict=True)])


@route(router, "DELETE", "/v1/batch/objects")
async def delete_matching(call: Call) -> Response:
    given = call.json_object()
    match, output, dry_run = given.get("match"), given.get("output") or "minimal", given.get("dryRun") or False
    if not isinstance(match, dict) or not match.get("where"):
        raise BadInput("Give `match`, with a `class` and a `where`.")
    if output not in ("minimal", "verbose") or not isinstance(dry_run, bool):
        raise BadInput("`output` is minimal or verbose, and `dryRun` is true or false.")
    async with in_tenant(call.ctx, tenant := call.option("tenant")) as ctx:
        try:
            declared = await find_declared(ctx, match.get("class"))
        except NoSuchClass as fault:
            raise BadInput(fault.message) from None
        where = parse_rest_filter(declared, match["where"], ctx.services.limits)
        deletion = await delete_objects(ctx, declared, tenant, where, purge=call.purges(), dry_run=dry_run)
    listed = [{"id": id, "status": "DRYRUN" if dry_run else "SUCCESS"} for id in deletion.ids if output == "verbose"]
    counts = {"matches": deletion.matches, "successful": 0 if dry_run else len(deletion.ids), "failed": 0}
    results = counts | {"limit": ctx.services.limits.max_results, "objects": listed or None}
    return json_response({"match": match, "output": output, "dryRun": dry_run, "results": results})
