from typing import TYPE_CHECKING

import click

from . import as_user, inert, print_table, user_option

if TYPE_CHECKING:
    from ...resolvers.core.context import RequestContext
    from ...resolvers.search.search import SearchResult

WIDTH = 80


@click.command("search")
@click.argument("text", nargs=-1, required=True)
@click.option("--limit", type=click.IntRange(1), help="The most hits.  [default: the user's preference]")
@click.option("--owner", help="Search this user's memories instead, through their grant.")
@click.option("--include-low-trust", is_flag=True, help="Also find the most private memories.")
@user_option
def command(text: tuple[str, ...], limit: int | None, owner: str | None, include_low_trust: bool, user: str) -> None:
    """Print the memories that best answer TEXT."""
    from ...resolvers.search.search import search_memories

    options = {"limit": limit, "tenant": owner, "include_low_trust": include_low_trust or None}

    async def search(ctx: "RequestContext") -> "SearchResult":
        findings = await search_memories(ctx, " ".join(text), **options)
        for warning in ctx.warnings:
            click.echo(inert(warning), err=True)
        return findings

    findings = as_user(user, search)
    rows = []
    for hit in findings.hits:
        row = hit.memory
        words = " ".join((f"{row['title']}: {row['content']}" if row.get("title") else row["content"]).split())
        start = words if len(words) <= WIDTH else f"{words[: WIDTH - 1]}…"
        rows.append([f"{hit.score:.2f}", row["created_at"][:10], row["type"], start, row["id"]])
    if rows:
        print_table(["score", "made (UTC)", "type", "memory", "id"], rows)
    else:
        click.echo("No memory matches.", err=True)
    if count := findings.withheld_low_trust:
        click.echo(f"Left out as private: {count}. --include-low-trust shows them.", err=True)
    if count := len(findings.hints):
        click.echo(f"Above your trust level: {count}.", err=True)
