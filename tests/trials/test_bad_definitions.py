"""A template or a preference that was accepted breaks no later request."""

from itertools import count, cycle

from support.odd import survives
from support.samples import TEMPLATE_CONTENT as CONTENT
from support.samples import TEMPLATE_FIELDS as FIELDS
from support.scenes import PREFERENCES

DEFINE = "mutation($input: TemplateInput!) { createTemplate(input: $input) { id } }"
CREATE = "mutation($input: MemoryInput!) { createMemory(input: $input) { id structured_content computed_weight } }"
PREFER = "mutation($path: String!, $value: JSON!) { updatePreference(path: $path, value: $value) { new_value } }"
SEARCH = '{ queryMemories(query: "tea from last week") { graphql } searchMemories(query: "tea") { hits { score } } }'


async def test_odd_templates_and_their_content(world):
    numbers = count()

    async def attempt(odd, note):
        ann, name, at = world.user(f"ann{next(numbers)}"), "Wine", odd.randrange(2 * len(FIELDS))
        fields = [odd.spoiled(each) if number == at else each for number, each in enumerate(FIELDS)]
        note(fields[at : at + 1])
        made = await ann.ask(DEFINE, input={"template_name": name, "fields": fields})
        assert "errors" not in made or at < len(FIELDS)
        for content in (CONTENT, *(odd.spoiled(CONTENT) for _ in range(3))):
            note((fields[at : at + 1], content))
            stored = await ann.ask(CREATE, input={"content": "Tea", "template_id": name, "structured_content": content})
            assert "errors" not in stored or content is not CONTENT or at < len(FIELDS)

    await survives(attempt, 30, world.services)


async def test_odd_preferences(world, ann):
    preferences = cycle(PREFERENCES)

    async def attempt(odd, note):
        group, name, default = next(preferences)
        for _ in range(3):
            note((name, value := odd.like(default)))
            if "errors" not in await ann.ask(PREFER, path=f"{group}.{name}", value=value):
                await ann.data(CREATE, input={"content": "Tea"})
                await ann.data(SEARCH)

    await survives(attempt, 2 * len(PREFERENCES), world.services)
