from remember.resolvers.core.log_pagination import PAGE
from remember.resolvers.core.notifications import notification_write

AT = "2025-03-01T10:00:00Z"
MARK = "mutation($ids: [String!]) { markNotificationsRead(ids: $ids) }"


async def test_notifications_are_their_users_and_newest_first(world, ann, bob):
    await world.services.records.commit(
        [notification_write("ann", "access_request", text, AT, who="bob") for text in "ab"]
    )
    plain = {"kind": "access_request", "details": {"who": "bob"}, "created_at": AT, "read_at": None}
    found = await ann.one("{ notifications { kind message details created_at read_at } }")
    assert found == [plain | {"message": "b"}, plain | {"message": "a"}]
    assert await bob.one("{ notifications { id } }") == []
    assert await bob.one(MARK, ids=[each["id"] for each in await ann.one("{ notifications { id } }")]) == 0


async def test_an_unread_one_is_found_behind_any_number_of_read_ones(world, ann):
    writes = [notification_write("ann", "memory_reminder", str(number), AT) for number in range(PAGE + 2)]
    await world.services.records.commit(writes)
    assert await ann.one(MARK, ids=[]) == 0
    assert await ann.one(MARK, ids=[write.path[-1] for write in writes[1:]]) == PAGE + 1
    assert await ann.one("{ notifications(unread_only: true) { message } }") == [{"message": "0"}]
    assert [await ann.one(MARK), await ann.one(MARK)] == [1, 0]
