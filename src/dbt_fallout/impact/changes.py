"""Records the changes that an edit made in one node."""

import hashlib

from dbt_fallout.domain import plan
from dbt_fallout.domain.impact import Change, ChangeKind, Unknown
from dbt_fallout.domain.lineage import ROW_SET, ColumnId, Opacity
from dbt_fallout.impact import branches, tables, wording
from dbt_fallout.impact.delta import Delta, Side
from dbt_fallout.impact.edits import Edit, local_digest, own_edit
from dbt_fallout.impact.ledger import Causes, Ledger, note
from dbt_fallout.impact.terms import CALL, Term
from dbt_fallout.impact.walk import Walk


class Recorder:
    def __init__(self, walk: Walk, ledger: Ledger, delta: Delta) -> None:
        self._walk, self._ledger, self._delta = walk, ledger, delta
        self._id = delta.node.unique_id

    def record(self) -> Edit:
        """Notes each change as the cause of its own column's difference."""
        delta = self._delta
        if delta.old is None or delta.new is None:
            self._added_or_removed()
        elif not delta.opaque:
            return self._edited(delta.old, delta.new)
        elif self._opaque_code_differs(delta.old, delta.new):
            opacity = delta.new.analysis.opacity or delta.old.analysis.opacity
            assert opacity is not None
            if delta.new.analysis.opacity is None:
                opacity = Opacity(
                    opacity.status, opacity.reason, f"before this change, {opacity.detail}"
                )
            self._unknown(opacity, self._whole_digest(delta.new))
        return Edit()

    def _opaque_code_differs(self, old: Side, new: Side) -> bool:
        first, second = old.analysis, new.analysis
        if first.opacity and second.opacity:
            return first.content != second.content
        # SQL that is as it was can turn opaque through its parents' columns.
        above = (self._walk.deltas.get(parent) for parent in self._walk.parents(self._delta))
        reshaped = {d.node.unique_id: d.old.analysis for d in above if d and d.old and d.reshaped}
        return (
            not reshaped
            or self._walk.head.assuming(reshaped).analysis(self._id).steps != first.steps
        )

    def _change(
        self,
        column: str,
        kind: ChangeKind,
        before: str | None,
        after: str | None,
        line: int | None,
        *meaning: str,
    ) -> Causes:
        node = self._delta.node
        fingerprint = hashlib.sha256(
            "\0".join(meaning).encode("utf-8", "surrogatepass")
        ).hexdigest()[:24]
        return self._ledger.record(
            Change(self._id, node.name, column, kind, before, after, node.path, line, fingerprint)
        )

    def _structural(self, causes: Causes, *names: str) -> None:
        for name in (*names, ROW_SET):
            note(self._ledger.structure, ColumnId(self._id, name), causes)

    def _unknown(self, opacity: Opacity, digest: str, causes: Causes | None = None) -> None:
        node, line = self._delta.node, self._walk.head.locate(self._id, opacity.line)
        causes = causes or self._change(
            ROW_SET, "unknown", None, opacity.detail, line, "unknown", digest
        )
        self._ledger.unknowns.append(
            Unknown(self._id, node.name, opacity, tuple(causes), node.path, line)
        )
        self._ledger.doubt[self._id] = causes
        self._structural(causes)

    def _whole_digest(self, side: Side) -> str:
        names = [ROW_SET, *side.analysis.shape.columns]
        return side.analysis.content + repr(local_digest(self._walk, self._id, side, names))

    def _added_or_removed(self) -> None:
        old, new = self._delta.old, self._delta.new
        if new is None:
            assert old is not None
            causes = self._change(ROW_SET, "model_removed", None, None, None, "model_removed")
            self._structural(causes, *old.analysis.shape.columns)
            note(self._ledger.data, ColumnId(self._id, ROW_SET), causes)
            return
        digest = self._whole_digest(new)
        causes = self._change(ROW_SET, "model_added", None, None, None, "model_added", digest)
        self._structural(causes, *new.analysis.shape.columns)
        if new.analysis.opacity:
            self._unknown(new.analysis.opacity, digest, causes)

    def _edited(self, old: Side, new: Side) -> Edit:
        walk, edit = self._walk, own_edit(self._walk, self._delta)
        own = edit.own
        hidden = (
            branches.compare_branches(walk, self._delta) if new.evaluation else branches.Branches()
        )
        digests = local_digest(walk, self._id, new, [*own.data, *own.added, *own.renamed.values()])
        self._columns(old, new, edit, digests)
        data = [
            *own.data,
            *(
                name
                for name in hidden.changed
                if name not in own.data and name not in edit.follow_rows
            ),
        ]
        for name, (kind, words) in self._described(old, new, own.data).items():
            there = hidden.changed[name].digest if name in hidden.changed else ""
            meaning = digests.get(name) or self._table_digest(name, words.after)
            self._data(
                name,
                self._change(
                    name,
                    kind,
                    words.before,
                    words.after,
                    self._line(words.line, name),
                    meaning,
                    there,
                ),
            )
        for name in data[len(own.data) :]:
            there_ = hidden.changed[name]
            kind, words = self._described(there_.old, there_.new, [name])[name]
            after = f"{words.after or 'nothing'} (in the other branch of `{there_.condition}`)"
            self._data(name, self._change(name, kind, words.before, after, None, there_.digest))
        for name, change in hidden.added.items():
            if name not in new.analysis.shape.columns:
                self._change(
                    name,
                    "added",
                    None,
                    wording.definition(walk.head, change.new, name),
                    None,
                    change.digest,
                )
        branches.fold_in(walk, self._delta, hidden)
        own.values = [name for name in data if name != ROW_SET]
        own.rows = ROW_SET in data
        if hidden.opacity:
            self._unknown(
                hidden.opacity, repr(sorted(walk.head.untaken_branches(self._id).items()))
            )
        return edit

    def _data(self, name: str, causes: Causes) -> None:
        note(self._ledger.data, ColumnId(self._id, name), causes)

    def _table_digest(self, name: str, data_type: str | None) -> str:
        head = self._walk.head
        analysis = head.analysis(self._id)
        if name != ROW_SET:
            return data_type or ""
        return (
            head.seed_digest(self._id, sorted(analysis.shape.columns))
            if self._delta.node.kind == "seed"
            else analysis.content
        )

    def _columns(self, old: Side, new: Side, edit: Edit, digests: dict[str, str]) -> None:
        base, head, own = self._walk.base, self._walk.head, edit.own

        def line(side: Side, name: str) -> int | None:
            output = side.output(name)
            return (head if side is new else base).locate(
                self._id, output.line if output else None, name
            )

        for name in own.removed:
            before = wording.definition(base, old, name)
            self._structural(
                self._change(name, "removed", before, None, line(old, name), "removed"), name
            )
        for name, to in own.renamed.items():
            after = (
                to if to != name else f'"{to}"' if to in new.analysis.shape.quoted else to.upper()
            )
            causes = self._change(
                name, "renamed", name, after, line(new, to), "renamed", after, digests.get(to, "")
            )
            self._structural(causes, name, to)
        for name in own.added:
            after_ = wording.definition(head, new, name)
            self._structural(
                self._change(name, "added", None, after_, line(new, name), digests.get(name, "")),
                name,
            )
        back = {to: name for name, to in own.renamed.items()}
        for name in own.moved:
            was = back.get(name, name)
            places = [
                f"position {s.analysis.shape.columns.index(n) + 1}"
                if n in s.analysis.shape.columns
                else None
                for s, n in ((old, was), (new, name))
            ]
            causes = self._change(
                name,
                "reordered",
                places[0],
                places[1],
                line(new, name),
                *new.analysis.shape.columns,
            )
            self._structural(causes, name)

    def _line(self, line: int | None, name: str) -> int | None:
        return self._walk.head.locate(self._id, line, None if name == ROW_SET else name)

    def _described(
        self, old: Side, new: Side, names: list[str]
    ) -> dict[str, tuple[ChangeKind, wording.Wording]]:
        walk, node = self._walk, self._delta.node
        if not names:
            return {}
        if not (old.analysis.steps and new.analysis.steps):
            what = {"seed": "its rows were edited", "function": "its body was edited"}
            rows = wording.Wording(None, what.get(node.kind, f"reads {node.relation.dotted}"), None)
            return {
                name: ("rows_changed", rows)
                if name == ROW_SET
                else (
                    "type_changed",
                    wording.Wording(
                        tables.stated_type(walk.base, node, old.analysis, name),
                        tables.stated_type(walk.head, node, new.analysis, name),
                        None,
                    ),
                )
                for name in names
            }
        local = (
            walk.meanings.local(self._id, old.analysis),
            walk.meanings.local(self._id, new.analysis),
        )
        described: dict[str, tuple[ChangeKind, wording.Wording]] = {}
        for name in names:
            words = wording.describe((walk.base, walk.head), (old, new), local, name)
            kind: ChangeKind = "rows_changed" if name == ROW_SET else "logic_changed"
            if name != ROW_SET:
                (was, first), (now, second) = (_uncast(each.meaning.column(name)) for each in local)
                if first is second and was != now:
                    kind = "type_changed"
                    words = wording.Wording(was or words.before, now or words.after, words.line)
            described[name] = kind, words
        return described


def _uncast(term: Term) -> tuple[str | None, Term]:
    """The type that it is last cast to, and what is under all its casts."""
    data_type = None
    while term.kind == CALL and term.text.startswith(plan.CAST):
        data_type, term = data_type or term.text.removeprefix(plan.CAST), term.args[0]
    return data_type, term
