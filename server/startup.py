"""What `remember serve` does once, before any worker starts."""

import structlog

from ..model.errors import Unavailable
from ..resolvers.access.keys import create_key, list_keys
from ..resolvers.admin.sessions import LINK_MINUTES, sign_in_link
from ..resolvers.core.embedding import stored_dimensions
from ..resolvers.core.services import Services
from ..stores import paths
from . import invocation
from .auth import Authenticator
from .commands import DEFAULT_USER
from .config import load_settings, misspelt_settings


async def check_and_welcome(services: Services, url: str) -> str:
    """Refuses settings that cannot work, and gives the lines to print."""
    for words in misspelt_settings():
        structlog.get_logger().warning(words)
    Authenticator(services, load_settings())  # It checks the settings of Firebase.
    lines = [f"Remember is starting at {url}", f"  GraphQL   {url}/graphql", f"  MCP       {url}/mcp"]
    try:
        has_keys = await services.records.children(paths.API_KEYS(), limit=1)
    except Unavailable:
        structlog.get_logger().warning("the record store is not answering; the server will be ready once it does")
        await services.embedder.load()
        return "\n".join(lines)
    await stored_dimensions(services)
    await services.embedder.load()
    if not has_keys:
        secret, _ = await create_key(services, DEFAULT_USER, label="first key")
        lines += [f"  Key       {secret}", f"            for user {DEFAULT_USER}; it is not shown again"]
    return "\n".join(lines + await _links(services, url))


async def _links(services: Services, url: str) -> list[str]:
    """A link signs in only as the default user, and only where that user already has a key with no limits."""
    pages = {"Console ": f"{url}/", "Explorer": f"{url}/explorer"}
    keys = await list_keys(services, DEFAULT_USER)
    if any(not (key.session or key.agent or key.read_only) for key in keys):
        pages = {name: await sign_in_link(services, DEFAULT_USER, page) for name, page in pages.items()}
        note = f"each signs in once as {DEFAULT_USER}, within {LINK_MINUTES} minutes"
    else:
        note = "each asks for a key; or add --user USER to the command below"
    settings = load_settings()
    return [
        *(f"  {name}  {page}" for name, page in pages.items()),
        f"            {note}",
        f"  For a new link:\n    {invocation.shell_line(settings, 'console', '--url', url)}",
        f"  To connect an assistant:\n    {invocation.shell_line(settings, 'connect', 'claude-desktop')}",
    ]
