"""A download, an embedding or a wait can take minutes, and a key or a grant can end meanwhile.

So a request that has become slow is checked again before it writes, and before its answer leaves.
"""

from datetime import timedelta

from ...model.errors import Conflict
from ..core.context import Call
from .keys import require_key_still_works
from .views import open_view

SLOW = timedelta(seconds=1)


def _is_slow(call: Call) -> bool:
    return call.services.clock() - call.now >= SLOW


async def recheck_if_slow(call: Call) -> None:
    """Raises unless the key still works, and each grant that the request has used is as it was."""
    if not _is_slow(call):
        return
    await require_key_still_works(call.services, call.caller)
    present = Call(call.services, call.caller)
    for owner, view in call.views_used.items():
        if (await open_view(present, owner)).grants != view.grants:
            raise Conflict("Your access changed while this request ran. Send it again.")


async def renew(call: Call) -> None:
    """After a wait: raises unless the key still works, and moves the request on to the present moment."""
    await require_key_still_works(call.services, call.caller)
    call.now = call.services.clock()


async def start_next_change(call: Call) -> None:
    """Each field of a mutation acts on the access of its own moment."""
    call.views_used.clear()
    if _is_slow(call):
        await renew(call)
        call.memo.clear()
