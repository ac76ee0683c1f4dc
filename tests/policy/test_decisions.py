"""Every field and tool has a policy decision on record here. A new one fails these tests until it has one."""

import pytest
from graphql import get_named_type, is_leaf_type

from remember.model.built_in import BUILT_IN, MEMORY, RELATIONSHIP
from support.mcp import all_tools
from support.schema import GRAPHQL_SCHEMA


def names(text):
    return set(text.split())


# It can reach another user's rows, always through `open_view` and a scope.
THROUGH_A_GRANT = names("""
    Get Aggregate memory relationship memories relationships searchMemories findSimilar searchRelationships
    queryMemories explain updateMemory grantAccess revokeAccess remember_search_memory remember_find_similar
    remember_search_relationship remember_query_memory remember_update_memory remember_grant_access
    remember_revoke_access memoryChanged updateGrant remember_update_grant
""")
# It touches the caller's own data alone, whatever its arguments.
OWN_DATA = names("""
    Explore createRelationship
    updateRelationship deleteRelationship restoreRelationship confirm deny pendingConfirmations
    notifications markNotificationsRead preferences preferenceSchema preferenceHistory updatePreference
    updatePreferences grants accessRequests denyAccessRequest resetBlock trustNotes noteTrust viewAs visibility
    checkDisclosure auditTrail me apiKeys createApiKey revokeApiKey templates template validateMemory
    createTemplate updateTemplate deleteTemplate dismissTemplateSuggestion documents document addDocument
    deleteDocument restoreDocument importMemories recall volatileRecord volatileRecords storeVolatile
    fetchVolatile deleteVolatile scheduledTasks scheduleTask removeTask learnFromSearch setting settings
    updateSetting removeSetting remember_create_memory remember_delete_memory remember_restore_memory
    remember_confirm remember_deny remember_get_history remember_revert_memory remember_create_relationship
    remember_update_relationship remember_delete_relationship remember_get_preferences remember_update_preferences
    remember_set_preference remember_get_notifications remember_deny_access_request remember_reset_block
    remember_note_trust remember_get_trust_notes remember_view_as remember_explain_visibility
    remember_check_disclosure remember_get_audit_trail remember_create_template remember_list_templates
    remember_update_template remember_delete_template remember_validate_memory remember_dismiss_template_suggestion
    remember_add_document remember_list_documents remember_delete_document remember_restore_document remember_recall
    remember_store_volatile remember_get_volatile remember_fetch_volatile remember_delete_volatile
    remember_schedule_task remember_list_tasks remember_remove_task remember_learn_from_search remember_get_settings
    remember_update_setting notificationAdded
    addMessages remember_add_messages extractions
""")
# It is about the caller's own data or one of their spaces, where their role decides: see `commit/space_gate.py`.
IN_A_SPACE = names("""
    createMemory createMemories revertMemory deleteMemory restoreMemory updateMemories deleteMemories restoreMemories
    purgeMemories actions exportMemories spaces spaceInvitations createSpace inviteToSpace joinSpace leaveSpace
    removeFromSpace deleteSpace publishMemory retractMemory remember_list_spaces remember_manage_space
    remember_publish_memory
""")
# It names another user and reads none of their rows, or it is an exception that docs/trust.md declares.
ON_ITS_OWN_TERMS = names("""
    accessMemory requestAccess sharedWithMe remember_access_memory remember_request_access remember_list_access
""")
# It is about all users, and is refused to every key but a backend's.
FOR_A_SERVICE_KEY = names("users eraseUser")

FOR_ANY_GRANTEE = {
    MEMORY: names("""
        id user_id content title summary type category template_id conversation_id tags references weight trust
        confidence version turn_number created_at updated_at deleted_at expires_at structured_content required_trust
        relationships _additional created_at_display topic pinned role speaker valid_from valid_to superseded_by
        derived_from created_by succession
    """),
    RELATIONSHIP: names("""
        id user_id observation type conversation_id tags memory_ids strength confidence version created_at updated_at
        deleted_at memories _additional
    """),
}
AT_FULL_TRUST = {
    MEMORY: names("city country coordinates location context"),
    RELATIONSHIP: names("context"),
}
FOR_THE_OWNER = {
    MEMORY: names("""
        remind_at hint supersedes parent_id thread_root_id moderation_flags template_version document_id page
        access_count last_accessed_at access_history access_frequency deleted_by deletion_reason history
        computed_weight base_weight near_duplicates relationship_suggestions template_suggestions may_replace source_ids
        author_role published_from
    """),
    RELATIONSHIP: names("deleted_by deletion_reason orphaned history"),
}


def entry_points():
    """Each root field and tool, with the names of its arguments."""
    roots = (GRAPHQL_SCHEMA.query_type, GRAPHQL_SCHEMA.mutation_type, GRAPHQL_SCHEMA.subscription_type)
    fields = {name: set(field.args) for root in roots if root for name, field in root.fields.items()}
    return fields | {name: set(tool.input_schema["properties"]) for name, tool in all_tools().items()}


def test_every_root_field_and_tool_has_one_decision():
    assert sorted([*THROUGH_A_GRANT, *OWN_DATA, *IN_A_SPACE, *ON_ITS_OWN_TERMS, *FOR_A_SERVICE_KEY]) == sorted(
        entry_points()
    )


def test_what_is_for_own_data_cannot_name_a_tenant():
    assert [
        name for name, arguments in entry_points().items() if name in OWN_DATA and arguments & {"tenant", "owner"}
    ] == []


@pytest.mark.parametrize("collection", list(BUILT_IN), ids=repr)
def test_every_field_of_a_row_has_one_decision(collection):
    decided = [*FOR_ANY_GRANTEE[collection], *AT_FULL_TRUST[collection], *FOR_THE_OWNER[collection]]
    assert sorted(decided) == sorted(GRAPHQL_SCHEMA.type_map[collection.name].fields)


@pytest.mark.parametrize("level", [0.99, 1])
@pytest.mark.parametrize("collection", list(BUILT_IN), ids=repr)
async def test_a_withheld_field_is_null(ann, bob, collection, level):
    place = {"address": {"city": "Oslo", "country": "Norway"}, "gps": {"latitude": 1, "longitude": 2}}
    older = await ann.remember("Met Sarah at the conference", trust=1)
    private = {"hint": "h", "supersedes": older, "parent_id": "p", "thread_root_id": "t", "moderation_flags": ["f"]}
    context = {"conversation_id": "talk"}
    newer = await ann.remember("Met Sarah at the conference", trust=1, location=place, context=context, **private)
    await ann.relate(older, newer, context=context)
    await ann.share("bob", level)
    withheld = FOR_THE_OWNER[collection] | (AT_FULL_TRUST[collection] if level < 1 else set())
    fields = GRAPHQL_SCHEMA.type_map[collection.name].fields
    selection = " ".join(
        name if is_leaf_type(get_named_type(fields[name].type)) else f"{name} {{ __typename }}" for name in withheld
    )
    for row in (await bob.one(f'{{ Get {{ {collection}(tenant: "ann") {{ {selection} }} }} }}'))[collection.name]:
        assert row == dict.fromkeys(withheld)
