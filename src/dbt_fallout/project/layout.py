"""Which of a package's files are models, seeds, macros and so on."""

from collections.abc import Iterable

from dbt_fallout.artifacts.project_file import ProjectFile

_JINJA_SUFFIXES = ("j2", "jinja", "jinja2")
_SEARCH_ORDER = ("model", "snapshot", "seed", "macro", "test", "function", "analysis")
_ROLES = {
    ("model", "sql"): "model",
    ("model", "py"): "model",
    ("snapshot", "sql"): "snapshot",
    ("seed", "csv"): "seed",
    ("macro", "sql"): "macro",
    ("test", "sql"): "test",
    ("generic", "sql"): "macro",
    ("fixtures", "csv"): "fixture",
    ("function", "sql"): "function",
    ("function", "py"): "function",
    ("function", "js"): "function",
}
_ANYWHERE = {"yml": "yaml", "yaml": "yaml", "md": "doc"}
_NEVER_PROPERTIES = ("dbt_project.yml", "packages.yml", "profiles.yml", "selectors.yml")


def stem(path: str) -> str:
    """
    >>> stem("models/orders.sql"), stem("models/orders.sql.j2")
    ('orders', 'orders')
    """
    name, _, suffix = path.rpartition("/")[2].rpartition(".")
    return name.rpartition(".")[0] if suffix in _JINJA_SUFFIXES else name


class Layout:
    def __init__(self, project: ProjectFile, paths: Iterable[str], ignore: str) -> None:
        self._project = project
        self._folders: dict[str, tuple[tuple[str, ...], tuple[str, ...]]] = {}
        self.roles: dict[str, str] = {}
        """For each file that dbt reads: its kind of node, `macro`, `yaml`, `doc` or `fixture`."""
        self.by_stem: dict[str, list[str]] = {}
        """The files that each define one node or singular test."""
        self.others: dict[str, list[str]] = {}
        self.searched: list[str] = []
        """Those that go into the word index."""
        for path in _not_ignored(paths, ignore):
            self._add(path)

    def _add(self, path: str) -> None:
        folder, _, file = path.rpartition("/")
        kinds = (self._folders.get(folder) or self._place(folder))[0]
        name, _, suffix = file.rpartition(".")
        if suffix in _JINJA_SUFFIXES:
            name, _, suffix = name.rpartition(".")
        if not kinds or not name or name[0] in ".#~" or file in _NEVER_PROPERTIES:
            return
        role = _ANYWHERE.get(suffix)
        for kind in kinds:
            role = role or _ROLES.get((kind, suffix.lower()))
        if role is None:
            return
        self.roles[path] = role
        if role in ("model", "seed", "test", "function"):
            self.by_stem.setdefault(name, []).append(path)
        else:
            self.others.setdefault(role, []).append(path)
        if role in ("model", "yaml", "test", "snapshot", "function"):
            self.searched.append(path)

    def _place(self, folder: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """The kinds of file that a folder may hold, and its part in their fully qualified names."""
        inside = f"{folder}/" if folder else ""
        found: list[tuple[str, tuple[str, ...]]] = []
        for kind in (*_SEARCH_ORDER, "doc"):
            for prefix in self._project.folders.get(kind, ()):
                if inside.startswith(prefix):
                    parts = tuple(inside[len(prefix) :].split("/")[:-1])
                    special = kind == "test" and parts[:1] in (("generic",), ("fixtures",))
                    found.append((parts[0] if special else kind, parts))
        if inside.startswith(f"{self._project.install_path}/"):
            found = []
        fqn = (self._project.name, *found[0][1]) if found else ()
        self._folders[folder] = (tuple(kind for kind, _ in found), fqn)
        return self._folders[folder]

    def folder_fqn(self, path: str) -> tuple[str, ...]:
        return self._folders[path.rpartition("/")[0]][1]


def _not_ignored(paths: Iterable[str], ignore: str) -> Iterable[str]:
    lines = [line for line in ignore.splitlines() if line.strip() and not line.startswith("#")]
    if not lines:
        return paths
    from pathspec import GitIgnoreSpec, Pattern

    usable: list[Pattern] = []
    for line in lines:
        try:
            usable += GitIgnoreSpec.from_lines([line]).patterns
        except ValueError:
            continue  # git, too, passes over a pattern that it cannot read
    spec = GitIgnoreSpec(usable)
    return [path for path in paths if not spec.match_file(path)]
