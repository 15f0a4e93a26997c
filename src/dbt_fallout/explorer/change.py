"""The graph at the end of a range of revisions, with what the range changed."""

from collections.abc import Callable
from contextlib import ExitStack, closing
from typing import NamedTuple

from dbt_fallout.domain.graph import Graph
from dbt_fallout.domain.options import Options
from dbt_fallout.explorer.overlay import Entry, overlay_payload
from dbt_fallout.explorer.picture import pictured
from dbt_fallout.gate.policy_file import policy_in
from dbt_fallout.gate.run import judge
from dbt_fallout.project.observed_fill import filled_in, observed_of
from dbt_fallout.project.sides import comparisons


class Range(NamedTuple):
    """What to compare, as the flags of `impact` say it."""

    base: str | None = None
    head: str | None = None
    staged: bool = False
    base_manifest: str | None = None
    base_catalog: str | None = None

    @property
    def label(self) -> str:
        head = self.head or ("the index" if self.staged else "the working tree")
        return f"{head} against {self.base or 'HEAD'}"


def changed_graph(
    options: Options, span: Range, tell: Callable[[str], None], *, widen: bool = True
) -> tuple[Graph, Entry] | None:
    """None if the range touches no dbt project."""
    with ExitStack() as stack:
        found = comparisons(options, **span._asdict(), tell=tell)
        touched = [stack.enter_context(closing(sides)) for sides in found]
        if not touched:
            return None
        sides = next((each for each in touched if each.touches_dbt), touched[0])
        if len(touched) > 1:
            tell(
                f"{len(touched)} dbt projects changed. This is {sides.project_dir}; "
                "choose another with --project-dir."
            )
        verdict = judge(sides)
        head = verdict.head or sides.head
        overlay = overlay_payload(verdict, head, widen=widen)
        if (observed := observed_of(head, options)) is not None:
            head = filled_in(head, observed, trust=options.trust_observed)
        graph = pictured(head, policy_in(sides.head_tree))
        for note in verdict.notes:
            tell(note)
        return graph, overlay
