"""The quick way through a query.

Weaviate's clients write new literals into every request, and graphql-core takes milliseconds to parse, validate and
execute each. So the literals are lifted out, and what is left, the query's shape, is validated and compiled once.
A plan gives only answers that have no errors: on anything else it gives up, and the plain path answers.
"""


class Unplannable(Exception):
    """This query, or this request, is for the plain path."""
