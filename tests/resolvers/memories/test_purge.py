"""`purgeMemories`, and the trash's timer."""

from datetime import timedelta

import orjson
import pytest

from remember.model.errors import Unavailable
from remember.model.times import format_time
from remember.resolvers.jobs.scheduler import purge, send_reminders
from remember.resolvers.memories import purge_steps
from remember.server.mcp.elicitation import save_state
from remember.stores import paths
from remember.stores.records import RecordWrite
from support import life
from support.indexes import Death, id_of
from support.life import CONFIRM, read
from support.transfer import exported

PURGE = """mutation($ids: [ID!], $where: GetObjectsMemoryWhereInpObj) { purgeMemories(ids: $ids, where: $where) {
    token message needs_person preview { count } } }"""
TIMER = "privacy.purge_trash_after_days"
SECRET = "zqxjv"


async def purged(user, *ids, where=None):
    asked = await user.one(PURGE, ids=list(ids) or None, where=where)
    assert (await user.one(CONFIRM, token=asked["token"]))["success"]
    return asked


async def places_of(world, text):
    """Every record and every file of the data folder that has it, and the export."""
    await world.services.flush()
    found = [each.path async for each in world.services.records.walk() if text.encode() in orjson.dumps(each.data)]
    found += [file.name for file in world.settings.data_dir.rglob("*") if text.encode() in file.read_bytes()]
    return found + ["export"] * (text in await exported(world.user("ann")))


async def everything_listed(user):
    query = "{ Get { Memory(deleted_filter: include) { content } } }"
    return sorted(row["content"] for row in (await user.one(query))["Memory"])


async def test_the_text_of_every_version_is_nowhere(world, ann, bob):
    agent, soon = world.user("ann", agent=True), format_time(world.clock() + timedelta(minutes=1))
    await ann.share("bob", 0.5)
    await ann.prefer("notifications.memory_reminders", True)
    await ann.load(*({"content": f"Filler {n} " * (n % 40 + 1)} for n in range(150)))
    fields = {"title": f"{SECRET} title", "tags": [SECRET], "structured_content": {SECRET: SECRET}, "hint": SECRET}
    ids = [
        await ann.remember(f"{SECRET} first " * size, trust=0.3, remind_at=soon, idempotency_key=str(size), **fields)
        for size in (1, 30, 2000)
    ]
    kept = await ann.remember("Kept", supersedes=ids[0])
    await life.change(ann, kept, title="Still kept")
    link = await ann.relate(ids[0], kept, observation=f"{SECRET} explains it")
    await ann.data(f'mutation {{ updateRelationship(id: "{link}", input: {{observation: "{SECRET} 2"}}) {{ id }} }}')
    world.clock.advance(minutes=2)
    await send_reminders(world.services)
    first = (await ann.one("{ notifications { id } }"))[0]["id"]
    await ann.data(f'mutation {{ markNotificationsRead(ids: ["{first}"]) }}')
    for id in ids:
        await ann.data(life.UPDATE, id=id, input={"content": f"{SECRET} second"}, reason=f"{SECRET} was wrong")
        held = await agent.error(life.UPDATE, id=id, input={"trust": 1, "content": f"{SECRET} third"})
        await save_state(agent.context(), {"draft": {"waiting": held["confirmation"]}})
    await ann.data(life.DELETE, id=ids[0])
    await life.delete(ann, ids[1], reason=f"{SECRET} is private")
    await life.change(ann, ids[2], content="Harmless now", title=None, tags=[], structured_content=None, hint=None)
    search = f'{{ searchMemories(query: "{SECRET}", include_low_trust: true) {{ hits {{ memory {{ id }} }} }} }}'
    assert ids[0] in str(await ann.one(search))
    kinds = {paths.kind_of(place) for place in await places_of(world, SECRET) if isinstance(place, tuple)}
    assert kinds >= {kind for kind in paths.KINDS if kind.holds_row_text} - {
        paths.LEASE,
        paths.BACKLOG_ROWS,
        paths.OBJECT_HISTORY,
        paths.DOCUMENTS,
    }

    assert (await purged(ann, *ids))["preview"] == {"count": 3}
    assert await places_of(world, SECRET) == []
    assert ids[0] not in str(await ann.one(search))
    assert await read(ann, link, "id", "relationship") is None
    assert await read(ann, kept, "history { version }") == {"history": [{"version": 2}]}
    assert len(await ann.contents()) == 151
    [action] = await ann.one("{ actions(limit: 1) { action memory_ids relationship_ids } }")
    assert (action["action"], set(action["memory_ids"]), action["relationship_ids"]) == (
        "purge_memories",
        set(ids),
        [link],
    )
    assert await ann.remember("Again", idempotency_key="1") not in ids


async def test_a_filter_reaches_live_deleted_and_expired_memories_and_no_later_one(ann, bob):
    long_ago = "2020-01-01T00:00:00Z"
    await ann.load(
        *({"content": "x", "tags": ["t"], **each} for each in ({}, {"deleted_at": long_ago}, {"expires_at": long_ago}))
    )
    await bob.remember("his", tags=["t"])
    asked = await ann.one(PURGE, where={"path": ["tags"], "operator": "Equal", "valueText": "t"})
    await ann.remember("later", tags=["t"])
    assert await ann.one(CONFIRM, token=asked["token"]) == {"success": True, "message": "Purged 3 memories."}
    assert (await everything_listed(ann), await bob.contents()) == (["later"], ["his"])


async def test_only_the_person_confirms(world, ann):
    agent = world.user("ann", agent=True)
    asked = await agent.one(PURGE, ids=[await ann.remember("Tea")])
    assert asked["needs_person"]
    assert (await agent.error(CONFIRM, token=asked["token"]))["code"] == "FORBIDDEN"
    assert await ann.contents() == ["Tea"]
    world.clock.advance(days=1)
    assert (await ann.one(CONFIRM, token=asked["token"]))["success"]
    assert await everything_listed(ann) == []


async def test_relationships_lose_the_member_and_show_nobody_more(ann, bob):
    await ann.share("bob", 0.5)
    a, b, shared = [await ann.remember(text) for text in "abc"]
    private = await ann.remember("private", trust=0)
    seen, hidden = await ann.relate(a, b, shared), await ann.relate(a, b, private)
    asked = await purged(ann, shared, private)
    assert (
        "1 relationship would lose a member. 1 relationship would lose a member and go to the trash" in asked["message"]
    )
    for id in (seen, hidden):
        assert await read(ann, id, "memory_ids", "relationship") == {"memory_ids": [a, b]}
    assert await bob.one('{ Get { Relationship(tenant: "ann") { id } } }') == {"Relationship": [{"id": seen}]}
    await ann.data(f'mutation {{ restoreRelationship(id: "{hidden}") {{ id }} }}')


async def test_what_was_derived_from_a_memory_goes_with_it(world, ann):
    message, other = await ann.remember(SECRET), await ann.remember("other")
    fact, second = id_of(1), id_of(2)
    await ann.load(
        {"id": fact, "content": f"{SECRET} as a fact", "source_ids": [other, message]},
        {"id": second, "content": f"{SECRET} once more", "source_ids": [fact]},
    )
    await ann.relate(second, other, observation=SECRET)
    assert "2 memories made from them would be purged too" in (await purged(ann, message))["message"]
    assert (await places_of(world, SECRET), await everything_listed(ann)) == ([], ["other"])


async def test_a_document_goes_with_its_last_passage(world, ann):
    add = "mutation($text: String!) { addDocument(input: {text: $text}) { added document { id passage_count } } }"
    text = f"# {SECRET}\n\n" + "\n\n".join(f"## Part {n}\n\n{'Some words here. ' * 60}" for n in range(3))
    document = (await ann.one(add, text=text))["document"]
    await ann.data(f'mutation {{ deleteDocument(id: "{document["id"]}") {{ token }} }}')
    await purged(ann, (await ann.one("{ Get { Memory(limit: 1) { id } } }"))["Memory"][0]["id"])
    assert await ann.one("{ documents { passage_count } }") == [{"passage_count": document["passage_count"] - 1}]
    await purged(ann, where={"path": ["document_id"], "operator": "Equal", "valueText": document["id"]})
    assert await places_of(world, SECRET) == []
    assert (await ann.one(add, text=text))["added"]


@pytest.mark.parametrize("step", ["finish_purges", "remove_traces", "compact"])
async def test_a_purge_that_is_killed_is_finished_later(world, ann, monkeypatch, step):
    async def die(*_):
        raise Death

    await life.change(ann, id := await ann.remember(SECRET), content="Harmless")
    token = (await ann.one(PURGE, ids=[id]))["token"]
    with monkeypatch.context() as patch, pytest.raises(Death):
        patch.setattr(world.services.index if step == "compact" else purge_steps, step, die)
        await ann.ask(CONFIRM, token=token)
    assert await everything_listed(ann) == []
    await purge(world.services)
    assert not [each.path async for each in world.services.records.walk() if SECRET in str(each.data)]
    assert await places_of(world, SECRET) == []


async def test_confirm_does_not_claim_what_is_not_done_and_an_export_finishes_it(world, ann, monkeypatch):
    async def away(*_):
        raise Unavailable("Away.")

    await life.change(ann, id := await ann.remember(SECRET), content="Harmless")
    with monkeypatch.context() as patch:
        patch.setattr(purge_steps, "remove_traces", away)
        error = await ann.error(CONFIRM, token=(await ann.one(PURGE, ids=[id]))["token"])
    assert (error["code"], "copies of their text remain" in error["message"]) == ("UNAVAILABLE", True)
    assert SECRET not in await exported(ann)


async def test_a_copy_that_a_running_request_stores_afterwards_goes_too(world, ann):
    records = world.services.records
    await ann.data(life.DELETE, id=(id := await ann.remember(SECRET)))
    [late] = await records.children(paths.CONFIRMATIONS("ann"))
    await purged(ann, id)
    await records.commit([RecordWrite(late.path, late.data)])
    await ann.load({"content": f"{SECRET} as a fact", "source_ids": [id]})
    world.clock.advance(minutes=2)
    await purge(world.services)
    assert await places_of(world, SECRET) == []
    world.clock.advance(minutes=2)
    await purge(world.services)
    assert await records.children(paths.PURGES("ann")) == []


async def test_the_trash_is_purged_only_once_the_timer_is_set_and_has_run(world, ann):
    async def after(**span):
        world.clock.advance(**span)
        await purge(world.services)
        return await everything_listed(ann)

    world.limit(max_batch=1)
    old, older, new, restored = [await ann.remember(text) for text in (SECRET, SECRET, "new", "restored")]
    for id in (old, older):
        await life.delete(ann, id)
    assert len(await after(days=400)) == 4
    await ann.prefer(TIMER, 30)
    for id in (new, restored):
        await life.delete(ann, id)
    await after(seconds=1)
    assert await after(seconds=1) == ["new", "restored"]
    assert await places_of(world, SECRET) == []
    await life.restore(ann, restored)
    assert await after(days=29, hours=23) == ["new", "restored"]
    assert await after(hours=2) == ["restored"]

    await life.delete(ann, restored)
    await ann.prefer(TIMER, 0)
    assert await after(days=400) == ["restored"]
    assert await world.services.records.get(paths.TRASH_TIMER("ann")) is None


async def test_an_agent_can_neither_set_the_timer_nor_cut_it_short(world, ann):
    agent = world.user("ann", agent=True)
    prefer = f'mutation($days: JSON!) {{ updatePreference(path: "{TIMER}", value: $days) {{ new_value }} }}'
    refusal = await agent.error(prefer, days=30)
    assert (refusal["code"], "purged for good" in refusal["message"]) == ("FORBIDDEN", True)
    assert (await ann.one(CONFIRM, token=refusal["confirmation"]["token"]))["success"]
    assert (await agent.error(prefer, days=29))["code"] == "FORBIDDEN"
    await agent.data(prefer, days=31)


async def test_old_trash_that_an_import_brings_is_purged(world, ann):
    await ann.prefer(TIMER, 30)
    await purge(world.services)
    await ann.load({"content": "old", "deleted_at": "2020-01-01T00:00:00Z"}, {"content": "live"})
    await purge(world.services)
    assert await everything_listed(ann) == ["live"]


async def test_the_audit_trail_keeps_no_reason_of_a_change_that_waited(world, ann):
    await ann.share("bob", 0.5)
    agent, id = world.user("ann", agent=True), await ann.remember(SECRET, trust=0.3)
    grant = f'grantAccess(input: {{accessor_user_id: "cy", trust_level: 1, trust_reason: "{SECRET}"}}) {{ revoked }}'
    await agent.error(f"mutation {{ {grant} }}")
    await agent.error(life.UPDATE, id=id, input={"trust": 1}, reason=SECRET)
    await purged(ann, id)
    assert await ann.one('{ auditTrail(events: ["held"]) { reason } }') == [{"reason": None}] * 2
    assert await places_of(world, SECRET) == []
