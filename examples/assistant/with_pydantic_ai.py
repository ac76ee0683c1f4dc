"""A Pydantic AI agent that uses Remember's tools over MCP. It needs the extra `pydantic-ai`, and a model's own package.

    python examples/assistant/with_pydantic_ai.py openai:gpt-5 ann "Where do I like to sit?"

It uses the server at ASSISTANT_URL, with the service key in ASSISTANT_KEY.
"""

import os
import sys

from pydantic_ai import Agent
from pydantic_ai.mcp import MCPToolset
from pydantic_ai.models import Model

TOOLS = {"remember_create_memory", "remember_search_memory"}


def agent_for(user_id: str, model: Model | str, url: str, key: str) -> Agent:
    """The user is named in a header, where the model cannot change it."""
    headers = {"Authorization": f"Bearer {key}", "X-Remember-User": user_id}
    memory = MCPToolset(f"{url}/mcp", headers=headers, include_instructions=True)
    return Agent(model, toolsets=[memory.filtered(lambda _, tool: tool.name in TOOLS)])


if __name__ == "__main__":
    model, user_id, said = sys.argv[1:]
    print(agent_for(user_id, model, os.environ["ASSISTANT_URL"], os.environ["ASSISTANT_KEY"]).run_sync(said).output)
