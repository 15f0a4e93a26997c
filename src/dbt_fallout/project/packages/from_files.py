"""A package read from its files."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any

from dbt_fallout.artifacts.loose import as_dict, as_text, dicts
from dbt_fallout.artifacts.project_file import IGNORE_FILE, ProjectFile
from dbt_fallout.artifacts.text import decode, undecodable_line, unix_lines
from dbt_fallout.domain.digest import digest
from dbt_fallout.domain.rendering import Macro
from dbt_fallout.domain.tree import Tree
from dbt_fallout.project.packages.layout import Layout, lay_out, not_ignored, stem
from dbt_fallout.project.packages.package import SECTIONS, Code, Definition, Entry
from dbt_fallout.project.packages.property_files import Item, PropertyFile
from dbt_fallout.project.session.shared import Shared
from dbt_fallout.project.session.word_index import WordIndex
from dbt_fallout.templating.text import words
from dbt_fallout.templating.text.lexing import pieces
from dbt_fallout.templating.text.macros import parse_macros, snapshot_blocks

_Key = tuple[str, str | None, str]


class FilePackage:
    def __init__(
        self,
        tree: Tree,
        project: ProjectFile,
        prefix: str,
        shared: Shared,
        render: Callable[[Any, str], Any],
    ) -> None:
        """`render` evaluates the Jinja in a YAML value, for the package with that name."""
        self.tree = tree
        self.project = project
        self.prefix = prefix
        self._shared = shared
        self._render = render
        self._texts: dict[str, str] = {}
        self._entries: dict[str, list[Entry]] = {}
        self._unpacked: dict[tuple[str, int], tuple[Item, Entry]] = {}
        self._by_name: dict[str, dict[_Key, Entry]] = {}
        self._tables: dict[str, list[Definition]] = {}
        self._marked: dict[str, set[str]] = {}
        self._at: dict[str, list[Definition]] = {}
        self._property_files: dict[str, PropertyFile] = {}

    @cached_property
    def listing(self) -> str:
        """A digest of which files it has, and of what decides their roles."""
        project = self.project
        roles = project.folders, project.install_path, project.jinja_suffixes, self.ignore
        return digest(project.name, *roles, sorted(self.tree.files()))

    @cached_property
    def ignore(self) -> str:
        """The text of .dbtignore. For dbt, a byte order mark is part of the first pattern."""
        data = self.tree.read(IGNORE_FILE) if IGNORE_FILE in self.tree.files() else None
        return unix_lines((data or b"").decode("utf-8", "backslashreplace"))

    def ignores(self, path: str) -> bool:
        return not list(not_ignored([path], self.ignore))

    @cached_property
    def layout(self) -> Layout:
        def work() -> Layout:
            return lay_out(self.project, sorted(self.tree.files()), self.ignore)

        return self._shared.cached("layout", self.listing, Layout, work)

    @cached_property
    def _index(self) -> WordIndex:
        index = self._shared.word_index(self.project.name)
        index.cover(self.tree, self.layout.searched)
        return index

    @cached_property
    def jinja_digest(self) -> str:
        """Of all in its nodes' files that may set a config or name a parent."""
        return self._index.jinja_digest(self.tree.files())

    def _holding(self, word: str, *, yaml: bool) -> list[str]:
        roles = self.layout.roles
        paths = self._index.holding(word, self.tree.files())
        return sorted(path for path in paths if path in roles and (roles[path] == "yaml") == yaml)

    def yaml_holding(self, word: str) -> list[str]:
        return self._holding(word, yaml=True)

    def mentions_any(self, used: Iterable[str]) -> bool:
        index, files = self._index, self.tree.files()
        return any(index.holding(word, files) for word in used)

    def definitions(self) -> Iterable[Definition]:
        for paths in self.layout.by_stem.values():
            for path in paths:
                yield from self.defined_in(path)
        yield from (definition for definition, _ in self._snapshots.values())
        yield from filter(None, map(self.table_of, self.entries("!sources")))

    def defined_in(self, path: str) -> list[Definition]:
        """What a file other than YAML defines."""
        if path not in self._at:
            kind, name = self.layout.roles.get(path), stem(path)
            found = []
            if kind == "snapshot":
                found = [d for d, _ in self._snapshots.values() if d.path == path]
            elif kind == "model" and path in self.versions:
                found = [self.versions[path]]
            elif kind in ("model", "seed", "test", "function"):
                fqn = (*self.layout.folder_fqn(path), name)
                found = [Definition(f"{kind}.{fqn[0]}.{name}", kind, fqn[0], name, path, fqn)]
            self._at[path] = found
        return self._at[path]

    def named(self, name: str) -> Sequence[Definition]:
        paths = self.layout.by_stem.get(name, ())
        found = [d for path in paths for d in self.defined_in(path) if d.version is None]
        if name in self._snapshots:
            found.append(self._snapshots[name][0])
        return found + self._versions_by_name.get(name, [])

    @cached_property
    def versions(self) -> dict[str, Definition]:
        """The files that hold one version of a model."""
        found = {}
        for entry in self.entries(words.VERSIONS):
            name = self.name_in(entry.data)
            versions = [v for v in dicts(entry.data.get("versions")) if as_text(v.get("v"))]
            if entry.section != "models" or not versions:
                continue
            newest = max((str(v["v"]) for v in versions), key=_version_order)
            latest = as_text(self._render(entry.data.get("latest_version"), entry.package))
            for version in versions:
                label = str(version["v"])
                is_latest = label == (latest or newest)
                stems = [as_text(version.get("defined_in")) or f"{name}_v{label}"]
                stems += [name] if is_latest else []
                paths = (path for file in stems for path in self.layout.by_stem.get(file, ()))
                if path := next((p for p in paths if self.layout.roles[p] == "model"), None):
                    fqn = (*self.layout.folder_fqn(path), name, f"v{label}")
                    unique_id = f"model.{fqn[0]}.{name}.v{label}"
                    found[path] = Definition(
                        unique_id, "model", fqn[0], name, path, fqn, None, label, is_latest
                    )
        return found

    @cached_property
    def _versions_by_name(self) -> dict[str, list[Definition]]:
        by_name: dict[str, list[Definition]] = {}
        for definition in self.versions.values():
            by_name.setdefault(definition.name, []).append(definition)
        return by_name

    @cached_property
    def _snapshots(self) -> dict[str, tuple[Definition, Code]]:
        found = {}

        def add(name: str, path: str, fqn: tuple[str, ...], code: Code) -> None:
            unique_id = f"snapshot.{fqn[0]}.{name}"
            found[name] = Definition(unique_id, "snapshot", fqn[0], name, path, (*fqn, name)), code

        paths = self.layout.others.get("snapshot", [])
        self._read(paths)
        for path in paths:
            fqn = (*self.layout.folder_fqn(path), stem(path))
            for block in snapshot_blocks(self._text(path)):
                add(block.name, path, fqn, _stripped(block.body, block.line))
        for entry in self.entries(words.SNAPSHOT):
            if entry.section == "snapshots" and entry.path:
                text = f"select * from {{{{ {entry.data['relation']} }}}}"
                path = entry.path.removeprefix(self.prefix)
                add(
                    self.name_in(entry.data),
                    path,
                    entry.fqn,
                    Code(text, entry.line(entry.data) or 1),
                )
        return found

    def tables(self, name: str) -> Sequence[Definition]:
        if name not in self._tables:
            entries = (
                self.entries(words.defines(name)) if self.may_describe(name, "!sources") else ()
            )
            self._tables[name] = [t for t in map(self.table_of, entries) if t and t.name == name]
        return self._tables[name]

    def table_of(self, entry: Entry) -> Definition | None:
        source = as_dict(entry.data.get("source"))
        if entry.section != "sources" or source.get("overrides") or not entry.path:
            return None
        scope, name, package = self.name_in(source), self.name_in(entry.data), self.project.name
        path, fqn = entry.path.removeprefix(self.prefix), (*entry.fqn, scope, name)
        return Definition(
            f"source.{package}.{scope}.{name}", "source", package, name, path, fqn, scope
        )

    def name_in(self, data: dict[str, Any]) -> str:
        return str(self._render(data.get("name", ""), self.project.name))

    def mentioning(self, word: str) -> Iterable[Definition]:
        found = [d for path in self._holding(word, yaml=False) for d in self.defined_in(path)]
        return found + self._yaml_snapshots.get(word, [])

    @cached_property
    def _yaml_snapshots(self) -> dict[str, list[Definition]]:
        by_word: dict[str, list[Definition]] = {}
        for definition, code in self._snapshots.values():
            if self.layout.roles[definition.path] == "yaml":
                for word in words.code_words(code.text):
                    by_word.setdefault(word, []).append(definition)
        return by_word

    def entries(self, word: str) -> list[Entry]:
        if word not in self._entries:
            paths = set(self._holding(word, yaml=True))
            if word.startswith("=") or word == words.COMPUTED_NAME:
                paths.update(self._oddly_named)
            self._entries[word] = [
                self.unpack(path, item, lines)
                for path in sorted(paths)
                for item, lines in self.property_file(path).holding(word)
            ]
            if word.startswith("="):
                self._entries[word] += self.entries(words.COMPUTED_NAME)
        return self._entries[word]

    def testing_with(self, macros: Iterable[str]) -> list[Entry]:
        """The entries that may apply one of these macros as a generic test."""
        tests = [name.removeprefix("test_") for name in macros if name.startswith("test_")]
        files = ((p, self.property_file(p)) for p in self.layout.others.get("yaml", ()) if tests)
        return [
            self.unpack(path, item, lines)
            for path, file in files
            if any(test in file.text for test in tests)
            for item, lines in file.items()
            if any(test in str(item.data()) for test in tests)
        ]

    @cached_property
    def _oddly_named(self) -> list[str]:
        return self._holding(words.COMPUTED_NAME, yaml=True)

    def property_file(self, path: str) -> PropertyFile:
        if path not in self._property_files:
            shown = self.prefix + path
            self._property_files[path] = PropertyFile(self.tree, path, shown, self._shared)
        return self._property_files[path]

    def unpack(self, path: str, item: Item, lines: int) -> Entry:
        key = (path, id(item))
        if key not in self._unpacked:
            fqn = self.layout.folder_fqn(path)
            entry = Entry(item.section, item.data(), fqn[0], self.prefix + path, fqn, lines)
            self._unpacked[key] = item, entry
        return self._unpacked[key][1]

    def may_describe(self, name: str, mark: str) -> bool:
        """Whether a file that may describe `name` bears this mark. It parses nothing."""
        if mark not in self._marked:
            self._marked[mark] = set(self._index.holding(mark, self.tree.files()))
        marked = self._marked[mark]
        return bool(marked) and not marked.isdisjoint(self._naming(name))

    def describing(self, name: str) -> list[str]:
        """The versions of the YAML files that may describe `name`. It parses nothing."""
        files = self.tree.files()
        return [files[path] for path in sorted(self._naming(name))]

    def _naming(self, name: str) -> list[str]:
        return [*self._index.holding(words.defines(name), self.tree.files()), *self._oddly_named]

    def entry(self, definition: Definition) -> Entry | None:
        word = words.defines(definition.name)
        if word not in self._by_name:
            self._by_name[word] = {self._key(e): e for e in reversed(self.entries(word))}
        return self._by_name[word].get(
            (SECTIONS[definition.kind], definition.scope, definition.name)
        )

    def _key(self, entry: Entry) -> _Key:
        is_table = entry.section == "sources"
        scope = self.name_in(as_dict(entry.data.get("source"))) if is_table else None
        return entry.section, scope, self.name_in(entry.data)

    def code(self, definition: Definition) -> Code:
        if definition.kind == "snapshot":
            return self._snapshots[definition.name][1]
        if definition.kind in ("source", "seed"):
            return Code("")
        return _stripped(self._text(definition.path), 1)

    def read_ahead(self, definitions: Iterable[Definition]) -> None:
        self._read([d.path for d in definitions if d.kind in ("model", "test", "function")])

    def seed(self, definition: Definition) -> bytes | None:
        return self.tree.read(definition.path)

    def fixture(self, name: str) -> bytes | None:
        paths = [path for path in self.layout.others.get("fixture", ()) if stem(path) == name]
        return self.tree.read(paths[0]) if paths else None

    def doc(self, name: str) -> str | None:
        return self._docs.get(name)

    @cached_property
    def _docs(self) -> dict[str, str]:
        def read() -> dict[str, str]:
            files = self.tree.read_many(self.layout.others.get("doc", ())).values()
            return dict(block for data in files for block in _docs_blocks(decode(data)))

        return self._shared.cached("docs", self.digest_of("doc"), dict[str, str], read)

    @cached_property
    def macros_digest(self) -> str:
        return self.digest_of("macro")

    def macros(self) -> Sequence[Macro]:
        def read() -> list[Macro]:
            paths = self.layout.others.get("macro", [])
            self._read(paths)
            name = self.project.name
            return [m for path in paths for m in parse_macros(name, path, self._text(path))]

        return self._shared.cached("macros", self.macros_digest, list[Macro], read)

    def digest_of(self, role: str) -> str:
        files = self.tree.files()
        paths = sorted(self.layout.others.get(role, ()))
        return digest(self.project.name, [(path, files[path]) for path in paths])

    def _read(self, paths: Sequence[str]) -> None:
        if missing := [path for path in paths if path not in self._texts]:
            contents = self.tree.read_many(missing)
            self._texts |= {path: decode(contents.get(path, b"")) for path in missing}
            for path, data in contents.items():
                if line := undecodable_line(data):
                    where = f"In {self.tree.label}, {self.prefix}{path}:{line}"
                    self._shared.note(f"{where} is not UTF-8, so dbt cannot read it.")

    def _text(self, path: str) -> str:
        self._read([path])
        return self._texts[path]


def _docs_blocks(text: str) -> Iterator[tuple[str, str]]:
    tags = [piece for piece in pieces(text) if piece.keyword in ("docs", "enddocs")]
    for opening, closing in pairwise(tags):
        if (opening.keyword, closing.keyword) == ("docs", "enddocs"):
            yield opening.inside.split()[-1], text[opening.end : closing.start].strip()


def _stripped(text: str, first_line: int) -> Code:
    lead = len(text) - len(text.lstrip())
    return Code(text.strip(), first_line + text.count("\n", 0, lead))


def _version_order(label: str) -> tuple[float, str]:
    try:
        return float(label), label
    except ValueError:
        return float("inf"), label
