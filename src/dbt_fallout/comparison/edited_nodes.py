"""The nodes that may differ between two revisions, from the files that do."""

from dbt_fallout.artifacts.loose import LINE, plain, strings_in
from dbt_fallout.comparison.idle_configs import IdleConfigs
from dbt_fallout.comparison.own_packages import differing_paths
from dbt_fallout.comparison.sameness import is_unmoved
from dbt_fallout.domain.digest import digest
from dbt_fallout.domain.references import Reference
from dbt_fallout.project.analysis.functions import overloaded_by
from dbt_fallout.project.nodes.configs import project_layers
from dbt_fallout.project.nodes.stored_settings import event_time
from dbt_fallout.project.packages.from_files import FilePackage
from dbt_fallout.project.packages.layout import stem
from dbt_fallout.project.packages.macro_usage import NAMING_MACROS, called_as, scoped_vars
from dbt_fallout.project.packages.package import Definition, Entry
from dbt_fallout.project.revision import Revision
from dbt_fallout.templating.text import words

_CONSUMER_KINDS = ("test", "unit_test", "exposure", "metric", "semantic_model")
_NOT_IN_GRAPH = ("macro", "doc", "fixture")


class Edits:
    """Each side's own view is asked, since a use may exist on only one of them."""

    def __init__(self, base: Revision, head: Revision) -> None:
        self._sides = (base, head)
        self._ids: set[str] = set()
        self._words: set[str] = set()
        """Macros and vars that differ."""
        self.with_other_macros: set[str] = set()
        """The nodes whose code may use one of them."""
        self.reconfigured: set[str] = set()
        """The models whose config differs, in a way that cannot bear on their SQL."""
        self._touched: set[Definition] = set()
        self._describes_differently = False
        self._with_other_jinja: set[str] = set()

    def nodes(self) -> set[str]:
        base, head = (side.directory.packages for side in self._sides)
        for error in head.errors.values():
            raise error
        if _frame(self._sides[0]) != _frame(self._sides[1]):
            return self._everything()
        for name in base.in_revision | head.in_revision:
            before, after = base.by_name[name], head.by_name[name]
            if not isinstance(before, FilePackage) or not isinstance(after, FilePackage):
                return self._everything()
            self._compare_files(before, after)
        if outside := self._sides[1].consumer_index.outside:
            self._ids |= outside.edited_since(self._sides[0].consumer_index.outside)
        self._compare_vars()
        used = self._follow(self._words)
        self._compare_configs(used)
        self._follow_refs()
        self._follow_event_times()
        self._follow_overloads()
        if self._describes_differently or self._jinja_shows_in_graph():
            edited = set(self._ids)
            self._follow({"graph"}, macros_differ=False)
            self._ids -= {n for n in sorted(self._ids - edited) if is_unmoved(*self._sides, n)}
        return self._ids

    def _everything(self) -> set[str]:
        for package in self._sides[1].directory.packages.with_files:
            if package.project.name in self._sides[1].directory.packages.in_revision:
                for path in package.layout.others.get("yaml", ()):
                    package.property_file(path).items()
                    package.property_file(path).raise_if_broken()
        self.with_other_macros = {node.unique_id for side in self._sides for node in side.nodes()}
        return set(self.with_other_macros)

    def _compare_files(self, before: FilePackage, after: FilePackage) -> None:
        if before.layout is not after.layout:
            moved = before.layout.roles.items() ^ after.layout.roles.items()
            self._describes_differently |= any(role not in _NOT_IN_GRAPH for _, role in moved)
        for path in differing_paths(before, after):
            roles = (before.layout.roles.get(path), after.layout.roles.get(path))
            if "yaml" in roles:
                self._compare_yaml(before, after, path)
            for side, package, role in zip(self._sides, (before, after), roles, strict=True):
                if role == "fixture":
                    self._add_entries(side, package.entries(words.defines(stem(path))))
                elif role:
                    self._add(side, package.defined_in(path))
            if _config_text(before, path) != _config_text(after, path):
                defined = (*before.defined_in(path), *after.defined_in(path))
                self._with_other_jinja.update(definition.unique_id for definition in defined)
        if before.macros_digest != after.macros_digest:
            differing_macros = {(m.name, m.source) for m in before.macros()}
            differing_macros ^= {(m.name, m.source) for m in after.macros()}
            self._words.update(word for name, _ in differing_macros for word in called_as(name))

    def _jinja_shows_in_graph(self) -> bool:
        usage = self._sides[1].directory.usage
        if not self._with_other_jinja or not usage.users(usage.leading_to({"graph"})):
            return False
        base, head = self._sides
        return any(_in_graph(base, n) != _in_graph(head, n) for n in sorted(self._with_other_jinja))

    def _compare_yaml(self, before: FilePackage, after: FilePackage, path: str) -> None:
        """An entry that only moved within its file has not changed."""
        files = [p.property_file(path) if path in p.layout.roles else None for p in (before, after)]
        pieces = [{key for key, _ in file.pieces()} if file else set() for file in files]
        same = pieces[0] & pieces[1]
        items = [file.items(leaving_out=same) if file else [] for file in files]
        if files[1]:
            files[1].raise_if_broken()
        entries = [
            {
                digest(item.section, plain(item.data())): package.unpack(path, item, lines)
                for item, lines in found
            }
            for package, found in zip((before, after), items, strict=True)
        ]
        for side, own, other in zip(self._sides, entries, reversed(entries), strict=True):
            if changed := [entry for key, entry in own.items() if key not in other]:
                self._add_entries(side, changed)
        bare = [{digest(_without_prose(e.data)) for e in found.values()} for found in entries]
        self._describes_differently |= bare[0] != bare[1]

    def _compare_vars(self) -> None:
        before, after = (dict(scoped_vars(side.directory.packages)) for side in self._sides)
        differing = [
            key
            for key in before.keys() | after.keys()
            if _differ(before.get(key, ...), after.get(key, ...))
        ]
        if differing:
            self._words.update([name for _, _, name in differing], [words.COMPUTED_VAR])

    def _follow(self, start: set[str], *, macros_differ: bool = True) -> set[str]:
        """Adds the users of these macros and vars, and returns the words that lead to them."""
        used: set[str] = set()
        for side in self._sides if start else ():
            usage = side.directory.usage
            found = usage.leading_to(start, through_dbt=macros_differ)
            if macros_differ and any(map(_bears_on_every_model, found)):
                self._add(side, side.directory.everything)
            if macros_differ:
                # dbt's own macros do that only to find a strategy, which no select depends on.
                found |= usage.leading_to(words.any_macro_of(side.directory.packages.in_revision))
                for package in side.directory.packages.with_files:
                    entries = [entry for word in sorted(found) for entry in package.entries(word)]
                    self._add_entries(side, entries + package.testing_with(start))
                self.with_other_macros.update(each.unique_id for each in usage.users(found))
            self._add(side, usage.users(found))
            used |= found
        return used

    def _compare_configs(self, used: set[str]) -> None:
        """The settings in dbt_project.yml that differ, or that use a macro or var that does."""
        projects = [
            {p.project.name: p.project for p in s.directory.packages.with_files}
            for s in self._sides
        ]
        kinds = {
            kind
            for name in projects[0].keys() & projects[1].keys()
            for kind in projects[0][name].configs.keys() | projects[1][name].configs.keys()
            if _differ(
                written := projects[1][name].configs.get(kind), projects[0][name].configs.get(kind)
            )
            or _uses(written, used)
        }
        if not kinds:
            return
        self._describes_differently = True
        idle = IdleConfigs(*self._sides)
        defined = [
            [
                d
                for package in side.directory.packages.by_name.values()
                for d in package.definitions()
            ]
            for side in self._sides
        ]
        root = self._sides[1].directory.packages.settings.project
        borne_on: dict[Definition, str] = {}
        for definition in {*defined[0], *defined[1]}:
            owners = sorted({definition.package, root})
            layers = [
                [
                    project_layers(each[o], definition.kind, definition.fqn)
                    for o in owners
                    if o in each
                ]
                for each in projects
            ]
            if _differ(*layers) or _uses(layers[1], used):
                borne_on[definition] = repr(layers)
        found = [[each for each in side if each in borne_on] for side in defined]
        for side, definitions in zip(self._sides, found, strict=True):
            side.directory.read_ahead(definitions)
        # One model of each setting counts as edited, to show whether dbt takes that setting.
        samples = {borne_on[each]: each for each in found[1]}
        others = (each for each in found[1] if each is not samples[borne_on[each]])
        self.reconfigured = {each.unique_id for each in others if idle.hold_for(each)}
        for side, definitions in zip(self._sides, found, strict=True):
            self._add(
                side, [each for each in definitions if each.unique_id not in self.reconfigured]
            )
        if kinds.intersection(_CONSUMER_KINDS):
            self._compare_consumers()

    def _compare_consumers(self) -> None:
        base, head = self._sides
        ids = [node.unique_id for node in head.nodes()]
        self._ids.update(each for each in ids if uses_of(base, each) != uses_of(head, each))

    def _follow_refs(self) -> None:
        """A `ref` may now mean another node, as when the latest version moves on."""
        for definition in sorted(self._touched, key=lambda each: each.unique_id):
            function = definition.kind if definition.kind in ("source", "function") else "ref"
            reference = Reference(function, definition.name, definition.scope)
            meant = [
                [
                    d.unique_id
                    for d in side.directory.candidates("", reference)
                    if side.directory.enabled(d)
                ]
                for side in self._sides
            ]
            if meant[0] != meant[1]:
                self._ids.update(meant[0], meant[1])
                for side in self._sides:
                    self._ids.update(side.sources.sharing(definition.unique_id))
                    if meant[0] and meant[1]:
                        self._add(side, side.readers.of(definition.unique_id))

    def _follow_event_times(self) -> None:
        """dbt filters what a microbatch model reads by each parent's `event_time`."""
        for unique_id in sorted({each.unique_id for each in self._touched}):
            if len({event_time(side.directory, unique_id) for side in self._sides}) > 1:
                self._add(self._sides[1], self._sides[1].readers.of(unique_id))

    def _follow_overloads(self) -> None:
        for file in [each for each in self._touched if each.kind == "function"]:
            for side in self._sides:
                if file.package in side.directory.packages.by_name:
                    self._add(side, overloaded_by(side.directory, file))

    def _add(self, side: Revision, definitions: list[Definition]) -> None:
        side.directory.read_ahead(definitions)
        for definition in definitions:
            if definition.kind != "test":
                self._ids.add(definition.unique_id)
                self._touched.add(definition)
            elif side.directory.definition(definition.unique_id):
                self._ids.update(side.parents(definition.unique_id))

    def _add_entries(self, side: Revision, entries: list[Entry]) -> None:
        for entry in entries:
            self._add(side, side.consumer_index.subjects(entry))
            consumers = side.consumer_index.declared_by(entry)
            self._ids.update(use.node for consumer in consumers for use in consumer.uses)


def uses_of(side: Revision, unique_id: str) -> set[tuple[str, str, str | None]]:
    """What its consumers use, wherever they are written."""
    return {(c.kind, use.node, use.column) for c in side.consumers(unique_id) for use in c.uses}


def _differ(before: object, after: object) -> bool:
    """`==` takes 1 for 1.0 and True, and ignores the order of keys; a template does not."""
    return repr(before) != repr(after)


def _bears_on_every_model(macro: str) -> bool:
    return macro.startswith("materialization_") or macro in NAMING_MACROS


def _without_prose(value: object) -> object:
    if isinstance(value, dict):
        return {k: _without_prose(v) for k, v in value.items() if k not in ("description", LINE)}
    return [_without_prose(item) for item in value] if isinstance(value, list) else value


def _frame(side: Revision) -> object:
    """What decides how every node is found and rendered."""
    packages = side.directory.packages
    settings = packages.settings
    return settings.project, settings.dispatch, settings.quoting, set(packages.by_name)


def _in_graph(side: Revision, unique_id: str) -> str:
    directory = side.directory
    if (definition := directory.definition(unique_id)) is None:
        return ""
    return digest(
        directory.configs.resolved(definition), sorted(directory.declared_parents(definition))
    )


def _config_text(package: FilePackage, path: str) -> list[str]:
    """The Jinja from which `graph` learns a node's config and parents."""
    return [part for d in package.defined_in(path) for part in words.running(package.code(d).text)]


def _uses(written: object, used: set[str]) -> bool:
    return bool(used) and not used.isdisjoint(words.value_words("\n".join(strings_in(written))))
