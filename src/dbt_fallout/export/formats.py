"""The formats in which a graph can be written."""

from collections.abc import Callable

from dbt_fallout.domain.graph import Graph
from dbt_fallout.export import dot, graph_json, graphml, mermaid

FORMATS: dict[str, Callable[[Graph], str]] = {
    "json": graph_json.render,
    "dot": dot.render,
    "dot-columns": dot.render_columns,
    "mermaid": mermaid.render,
    "graphml": graphml.render,
}
