"""The schema of the built-in collections, as graphql-core has it."""

from remember.gql.schema import schema_for
from remember.model.built_in import BUILT_IN

GRAPHQL_SCHEMA = schema_for(BUILT_IN).core
