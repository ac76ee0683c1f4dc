import sys

import click


@click.command("doctor")
def command() -> None:
    """Check each configured service, and say what to fix. Exits 1 if anything fails."""
    import asyncio

    from ..config import load_settings
    from ..doctor import FAILED, examine
    from ..logs import configure_logs

    async def report() -> bool:
        failed = False
        async for finding in examine(load_settings()):
            click.echo(f"{finding.verdict:<8} {finding.subject}: {finding.words}")
            failed |= finding.verdict == FAILED
        return failed

    configure_logs("error")
    sys.exit(asyncio.run(report()))
