"""What the layers above may ask of one dbt project at one revision."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Protocol

from dbt_fallout.domain.claims import Claim
from dbt_fallout.domain.fields import Field
from dbt_fallout.domain.lineage import Analysis
from dbt_fallout.domain.nodes import Consumer, Hook, Node, Place, Properties
from dbt_fallout.domain.seeds import SeedFile
from dbt_fallout.domain.sql.flaws import Flaw
from dbt_fallout.domain.unknowns import Status


class Project(Protocol):
    """Every answer is worked out on demand and remembered. Arguments are unique ids."""

    @property
    def name(self) -> str: ...

    @property
    def adapter(self) -> str: ...

    @property
    def dialect(self) -> str: ...

    def nodes(self) -> Sequence[Node]:
        """Every enabled node, sorted by id. This costs as much as the project is large."""

    def node(self, unique_id: str) -> Node | None:
        """None if there is no such node, or it is disabled."""

    def is_undefined(self, unique_id: str) -> bool:
        """Whether no file defines it, even as disabled, nor may a package that is not installed."""

    def find(self, name: str) -> Node:
        """The node with this name or id; else `NotFoundError`, with the nearest names."""

    def properties(self, unique_id: str) -> Properties: ...

    def materialized(self, unique_id: str) -> str:
        """As `properties` says, without reading its columns."""

    def stored_at(self, unique_id: str) -> Place | None:
        """By this revision's configs, as `Node.relation` is not. None if it has no table."""

    def hooks(self, unique_id: str) -> Sequence[Hook]:
        """Those that may bear on data, in the order that they run."""

    def parents(self, unique_id: str) -> Sequence[str]:
        """The nodes that it depends on, by its SQL or by declaration."""

    def declared_parents(self, unique_id: str) -> Sequence[str]:
        """Those of its `parents` that its Jinja names, so that dbt builds them first."""

    def possible_children(self, unique_id: str) -> Sequence[str]:
        """At least every node that has it among its `parents`, found without rendering them.

        It also answers for a node that is gone, with those that still name it.
        """

    def consumers(self, unique_id: str) -> Sequence[Consumer]:
        """The enabled tests, exposures and so on that use it, even if it is gone."""

    def claims(self, unique_id: str) -> Sequence[Claim]:
        """What its enabled tests, its constraints and its `unique_key` say of its data."""

    def fields(self) -> Sequence[Field]:
        """Every enabled one, each after its inputs."""

    def exposures(self) -> Sequence[Consumer]: ...

    def analysis(self, unique_id: str) -> Analysis:
        """Never raises for bad SQL or Jinja: that gives an `opacity`.

        A `ref` or `source` that does not resolve gives a `missing_node` problem whose name is the
        id that it would have, and is read as a relation of unknown columns. A source that shares
        its relation with a seed or model has that node as its parent, and copies its columns.
        """

    def prefetch(self, unique_ids: Iterable[str]) -> None:
        """Announces analyses, so that it can use every core and show progress."""

    def status(self, unique_id: str) -> Status: ...

    def in_catalog(self, unique_id: str) -> bool: ...

    def data_type(self, unique_id: str, column: str) -> str | None:
        """The catalog's type, else the documented one, else what the SQL states or copies."""

    def seed_kinds(self, unique_id: str) -> Sequence[str]:
        """What dbt takes each of a seed's columns for by its cells, such as `text`; or ""."""

    def prefetch_flaws(self, unique_id: str) -> None:
        """Says that they will be asked for, so that another core can look meanwhile."""

    def flaws(self, unique_id: str) -> Sequence[Flaw]:
        """What the warehouse refuses, or likely does, in the way that its SQL is written."""

    def knows_function(self, name: str, by_use: bool) -> bool:
        """Whether it creates one of this name, or with `by_use`, calls one. It reads every file."""

    def locate(self, unique_id: str, line: int | None, name: str | None = None) -> int | None:
        """The line of the node's file for a line of its rendered SQL, on which `name` stands."""

    def source_digest(self, unique_id: str) -> str:
        """A digest of its rendered SQL and its parents' columns, in whatever schema; "" if none."""

    def seed_file(self, unique_id: str) -> SeedFile | None:
        """None where there are only artifacts, which do not hold it."""

    def seed_digest(self, unique_id: str, columns: Sequence[str]) -> str:
        """A digest of a seed's rows, in any order, cut down to these columns in this order."""

    def seed_cells(self, unique_id: str, columns: Sequence[str]) -> Sequence[tuple[str, ...]]:
        """A seed's rows, cut down to these columns; none if it lacks one, or is over a megabyte."""

    def untaken_branches(self, unique_id: str) -> Mapping[str, str]:
        """For each condition on the environment that hid some Jinja, a digest of what it hid."""

    def is_pinned(self, unique_id: str, condition: str) -> bool:
        """Whether it goes the other way only if a var that the project file sets is overridden."""

    def analysis_when(self, unique_id: str, condition: str) -> Analysis:
        """Its analysis with that condition, if it has it, decided the other way."""

    def assuming(self, analyses: Mapping[str, Analysis]) -> "Project":
        """The same project, if these nodes had these analyses."""


IsCritical = Callable[[Project, Node, str], bool]
"""Whether a policy declares a column of a node critical."""
