"""The `where` of Weaviate's REST routes. It is that of GraphQL, but for the names of lists, like `valueTextArray`."""

from typing import Any

from graphql import Undefined, coerce_input_value

from ...model.built_in import BUILT_IN
from ...model.collection import Catalog, Collection
from ...model.errors import BadInput
from ...model.filters import Filter
from ...model.limits import Limits
from ..rules.max_argument_size import check_arguments
from ..schema import schema_for
from .where import parse_where


def _renamed(where: Any, depth: int) -> Any:
    if not isinstance(where, dict) or not depth:
        return where
    fields = {name.removesuffix("Array"): value for name, value in where.items() if value is not None}
    if isinstance(operands := fields.get("operands"), list):
        fields["operands"] = [_renamed(each, depth - 1) for each in operands]
    return fields


def parse_rest_filter(collection: Collection, given: Any, limits: Limits) -> Filter:
    where = _renamed(given, limits.max_filter_depth)
    check_arguments([{"where": where}], limits, Catalog((collection,)))
    input_type: Any = schema_for(BUILT_IN).core.type_map["GetObjectsMemoryWhereInpObj"]  # It is alike for every class.
    if (checked := coerce_input_value(where, input_type)) is Undefined:
        raise BadInput("`where` is not a valid filter. Check its operators, its names and the types of its values.")
    return parse_where(collection, checked)
