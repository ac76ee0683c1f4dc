"""Walks a document's selections with its fragments expanded."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from graphql import (
    DocumentNode,
    FieldNode,
    FragmentDefinitionNode,
    FragmentSpreadNode,
    GraphQLIncludeDirective,
    GraphQLSkipDirective,
    InlineFragmentNode,
    SelectionNode,
    SelectionSetNode,
    Undefined,
    value_from_ast_untyped,
)

from ..model.base import Json

Fragments = Mapping[str, FragmentDefinitionNode]
DROPPED_IF = {GraphQLSkipDirective.name: True, GraphQLIncludeDirective.name: False}


def fragments_of(document: DocumentNode) -> Fragments:
    return {each.name.value: each for each in document.definitions if isinstance(each, FragmentDefinitionNode)}


def arguments_of(node: FieldNode, variables: Json) -> Json:
    """A field's arguments as plain values, neither checked nor coerced."""
    return {each.name.value: value_from_ast_untyped(each.value, variables) for each in node.arguments or ()}


def _is_dropped(node: SelectionNode, variables: Json) -> bool:
    return any(
        value_from_ast_untyped(argument.value, variables) is DROPPED_IF[directive.name.value]
        for directive in node.directives or ()
        if directive.name.value in DROPPED_IF
        for argument in directive.arguments or ()
    )


def fields_in(
    selection_set: SelectionSetNode | None, fragments: Fragments, variables: Json, seen: set[str] | None = None
) -> Iterator[FieldNode]:
    """The fields of one level that no directive drops, whatever their type conditions."""
    seen = set() if seen is None else seen
    for node in selection_set.selections if selection_set else ():
        if _is_dropped(node, variables):
            continue
        if isinstance(node, FieldNode):
            yield node
        elif isinstance(node, InlineFragmentNode):
            yield from fields_in(node.selection_set, fragments, variables, seen)
        elif isinstance(node, FragmentSpreadNode) and (name := node.name.value) in fragments and name not in seen:
            seen.add(name)
            yield from fields_in(fragments[name].selection_set, fragments, variables, seen)


def _fragment_types(selection_set: SelectionSetNode | None, fragments: Fragments, variables: Json) -> Iterator[str]:
    waiting, seen = [selection_set] if selection_set else [], set[int]()
    for each in waiting:
        for node in each.selections:
            fragment = fragments.get(node.name.value) if isinstance(node, FragmentSpreadNode) else node
            is_fragment = isinstance(fragment, FragmentDefinitionNode | InlineFragmentNode)
            if is_fragment and id(fragment) not in seen and not _is_dropped(node, variables):
                seen.add(id(fragment))
                waiting.append(fragment.selection_set)
                yield from [fragment.type_condition.name.value] if fragment.type_condition else []


def selected_below(nodes: Iterable[FieldNode], fragments: Fragments, variables: Json) -> dict[str, Json]:
    """Every selected field as a dotted path of names, such as `_additional.vector`, with its arguments.

    The types of a level's fragments are there too, as `on A B`.
    """
    selected: dict[str, Json] = {}
    for node in nodes:
        if types := list(_fragment_types(node.selection_set, fragments, variables)):
            selected[" ".join(["on", *types])] = {}
        for child in fields_in(node.selection_set, fragments, variables):
            selected[name := child.name.value] = _defined(arguments_of(child, variables))
            selected |= {f"{name}.{path}": each for path, each in selected_below([child], fragments, variables).items()}
    return selected


def _defined(value: Any) -> Any:
    """Without what stands for a variable that was not given."""
    if isinstance(value, dict):
        return {name: _defined(each) for name, each in value.items() if each is not Undefined}
    return value
