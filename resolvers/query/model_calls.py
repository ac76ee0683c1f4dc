"""`generate` and `rerank`. They take rows as the caller gets them, so a model is sent nothing that is hidden."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import orjson

from ...fairness.rate_limit import RateLimit
from ...model.base import Json
from ...model.classes.declared import DeclaredClass
from ...model.collection import Audience, Collection, DataType
from ...model.errors import BadInput, LimitExceeded, RateLimited, Unavailable, quoted
from ...model.rows import Row
from ...policy.fields import require_readable
from ...policy.view import View
from ..core.context import RequestContext

PLACEHOLDER = re.compile(r"\{\s*(\w+)\s*\}")
MAX_REPLY_TOKENS = 2000
ROWS_A_CALL = 10


@dataclass
class _Calls:
    by_user: RateLimit | None = None


def charge(ctx: RequestContext, calls: int) -> None:
    maximum, known = ctx.services.limits.max_model_calls, ctx.services.state.of(_Calls)
    known.by_user = known.by_user or RateLimit(maximum / 60, maximum)
    rule = f"A user may call a model {maximum:,} times a minute, and {ROWS_A_CALL} reranked rows count as one call."
    if calls > maximum:
        raise LimitExceeded(f"{rule} This needs {calls:,}. Lower `limit`.", limit="max_model_calls")
    try:
        known.by_user.charge(ctx.actor.user_id, calls)
    except RateLimited as refusal:
        raise RateLimited(f"{rule} Try again later.", **refusal.details) from None


def _sendable(collection: Collection) -> dict[str, str]:
    """The stored name of each property, by its label. A reference could name a hidden object, and a blob is no text."""
    if isinstance(collection, DeclaredClass):
        fields = collection.fields.items()
        return {each.name: name for name, each in fields if not each.is_reference and not each.holds("blob")}
    return {name: name for name, each in collection.properties.items() if each.audience is not Audience.NOBODY}


def _stored_names(view: View, collection: Collection, labels: Sequence[str]) -> dict[str, str]:
    sendable = _sendable(collection)
    if unknown := next((label for label in labels if label not in sendable), None):
        raise BadInput(f"{collection} has no property {quoted(unknown)} that a model can be given.")
    require_readable(view, collection, (sendable[label] for label in labels))
    return {label: sendable[label] for label in labels}


def _text(value: object) -> str:
    return value if isinstance(value, str) else "" if value is None else orjson.dumps(value).decode()


def single_prompt(ctx: RequestContext, view: View, collection: Collection, row: Row, template: str) -> str:
    """One pass, so that braces in a row's own text stay text."""
    labels = PLACEHOLDER.findall(template)
    texts = {label: _text(row.get(name)) for label, name in _stored_names(view, collection, labels).items()}
    _require_short(ctx, len(template) + sum(len(texts[label]) for label in labels))
    return PLACEHOLDER.sub(lambda found: texts[found[1]], template)


def grouped_prompt(
    ctx: RequestContext, view: View, collection: Collection, rows: Sequence[Row], task: str, labels: Sequence[str]
) -> str:
    """Without `labels`, the model gets every text property."""
    types = {label: collection.properties.get(name) for label, name in _sendable(collection).items()}
    names = _stored_names(
        view, collection, labels or [n for n, each in types.items() if each and each.type is DataType.TEXT]
    )
    objects: list[Json] = [{label: row[name] for label, name in names.items() if name in row} for row in rows]
    _require_short(ctx, len(prompt := f"{task}\n\n{orjson.dumps(objects).decode()}"))
    return prompt


def _require_short(ctx: RequestContext, length: int) -> None:
    if length > (maximum := ctx.services.limits.max_content_bytes):
        message = f"A prompt may have {maximum:,} characters. Give the model fewer rows or properties."
        raise LimitExceeded(message, limit="max_content_bytes")


def require_chat_model(ctx: RequestContext) -> None:
    if not ctx.services.chat_model:
        raise Unavailable(
            "`generate` needs a language model. The operator sets REMEMBER_LLM_URL and REMEMBER_LLM_MODEL."
        )


async def generate(ctx: RequestContext, prompt: str) -> str:
    assert ctx.services.chat_model
    return await ctx.services.chat_model.complete([{"role": "user", "content": prompt}], max_tokens=MAX_REPLY_TOKENS)


async def rerank_scores(
    ctx: RequestContext, view: View, collection: Collection, rows: Sequence[Row], label: str, query: str
) -> list[float]:
    if not ctx.services.reranker:
        raise Unavailable("`rerank` needs a reranking model. The operator sets REMEMBER_RERANK_MODEL.")
    name = _stored_names(view, collection, [label])[label]
    charge(ctx, -(-len(rows) // ROWS_A_CALL))
    return await ctx.services.reranker.scores(query, [_text(row.get(name)) for row in rows])
