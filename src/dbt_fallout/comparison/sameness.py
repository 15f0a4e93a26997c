"""Nodes whose Jinja gives the same at two revisions, though something that it may read differs."""

from dbt_fallout.project.revision import Revision


def branches_match(base: Revision, head: Revision, unique_id: str) -> bool:
    """Whether its untaken branches are alike, given that its macros and vars are."""
    old, new = (side.directory.definition(unique_id) for side in (base, head))
    if old is None or new is None:
        return False
    before, after = base.queries.template(old), head.queries.template(new)
    return before.text == after.text and (
        base.queries.source.branch_inputs(before) == head.queries.source.branch_inputs(after)
    )


def is_unmoved(base: Revision, head: Revision, unique_id: str) -> bool:
    """For a reader of `graph` that is not edited otherwise. Only our own rendering can tell."""
    old, new = (side.directory.definition(unique_id) for side in (base, head))
    if old is None or new is None:
        return False
    rendered = head.queries.rendered(new)
    return (
        rendered.route == "rendered"
        and rendered.opacity is None
        and rendered == base.queries.rendered(old)
        and base.queries.query(old) == head.queries.query(new)
        and base.directory.configs.resolved(old) == head.directory.configs.resolved(new)
        and base.hooks(unique_id) == head.hooks(unique_id)
        and branches_match(base, head, unique_id)
    )
