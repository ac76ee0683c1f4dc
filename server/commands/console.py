import click

from . import user_option, with_services


@click.command("console")
@user_option
@click.option("--url", default="http://127.0.0.1:8000", help="The server's address, as the browser reaches it.")
@click.option("--explorer", is_flag=True, help="Lead to the GraphQL explorer instead.")
def command(user: str, url: str, explorer: bool) -> None:
    """Print a link that signs in to the console, once."""
    from ...resolvers.admin.sessions import LINK_MINUTES, sign_in_link
    from ...stores.embedded.database import FILE_NAME
    from ..config import load_settings

    if not url.lower().startswith(("http://", "https://")):
        raise click.BadParameter("it must start with http:// or https://.", param_hint="--url")
    settings = load_settings()
    if not settings.firestore_project and not (settings.data_dir / FILE_NAME).exists():
        raise click.ClickException(
            f"There is no store in {settings.data_dir}. Set REMEMBER_DATA_DIR to the server's data folder, "
            "or start with `remember serve`."
        )
    page = f"{url.rstrip('/')}/{'explorer' if explorer else ''}"
    click.echo(with_services(lambda services: sign_in_link(services, user, page)))
    click.echo(f"It signs in once as {user}, within {LINK_MINUTES} minutes.", err=True)
