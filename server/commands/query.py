import sys

import click

from . import as_user, text_of, user_option


@click.command("query")
@click.argument("graphql")
@click.option("--variables", default="{}", metavar="JSON", help="The values of the query's variables.")
@user_option
def command(graphql: str, variables: str, user: str) -> None:
    """Run GRAPHQL (or standard input, for -) and print the JSON answer. Exits 1 if it has errors."""
    import orjson

    from ...gql.execution import run
    from ...gql.parsing import Request
    from ..bodies import parse_json

    if not isinstance(values := parse_json(variables, "--variables"), dict):
        raise click.BadParameter("must be a JSON object", param_hint="--variables")
    text = text_of(sys.stdin.buffer, "The query") if graphql == "-" else graphql
    answer = as_user(user, lambda call: run(call, Request(text, values)))
    click.echo(orjson.dumps(answer, option=orjson.OPT_INDENT_2))
    sys.exit("errors" in answer)
