"""The quick way through a query.

Weaviate's clients write new literals into every request, and graphql-core takes milliseconds to parse, validate and
execute each. So the literals become parameters, and what is left, the fingerprint, is validated and compiled once.
A plan gives only answers that have no errors: on anything else it gives up, and Strawberry answers.
"""


class Unplannable(Exception):
    """This query, or this request, is for Strawberry to run."""


class Outcomes(dict[tuple[str, ...], object]):
    """By path, the value or the error of each field that a plan resolved before it gave up."""
