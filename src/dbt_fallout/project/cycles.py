"""A cycle of refs that an edit closes."""

from itertools import pairwise
from typing import TYPE_CHECKING

from dbt_fallout.project.directory import Directory

if TYPE_CHECKING:
    from dbt_fallout.project.revision import Revision


def new_cycle(base: "Revision", head: "Revision", unique_id: str) -> list[str]:
    """From the node through its readers back to itself; empty unless a new ref of its closes it."""
    if base.directory.definition(unique_id) is None:
        return []
    level = sorted(_named(head, unique_id) - _named(base, unique_id))
    directory, reader_of = head.directory, dict.fromkeys(level, unique_id)
    while level and unique_id not in reader_of:
        # Whether each is enabled costs more to learn, so that is asked only of a path found.
        definitions = [definition for node in level for definition in directory.defined(node)]
        directory.read_ahead(definitions)
        level = []
        for definition in definitions:
            for parent in directory.declared_parents(definition):
                if parent not in reader_of:
                    reader_of[parent] = definition.unique_id
                    level.append(parent)
    if unique_id not in reader_of:
        return []
    cycle = [unique_id, reader_of[unique_id]]
    while cycle[-1] != unique_id:
        cycle.append(reader_of[cycle[-1]])
    return cycle if all(_declares(directory, *edge) for edge in pairwise(cycle)) else []


def _declares(directory: Directory, parent: str, child: str) -> bool:
    """A relation that it only looks up, as with `get_relation`, is no edge to dbt."""
    definition = directory.definition(child)
    return definition is not None and parent in directory.declared_parents(definition)


def _named(side: "Revision", unique_id: str) -> set[str]:
    definition = side.directory.definition(unique_id)
    if definition is None or definition.kind not in ("model", "snapshot"):
        return set()
    return {node.unique_id for node in side.queries.rendered(definition).parents} - {unique_id}
