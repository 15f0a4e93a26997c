"""Which files hold a word, at any revision, at a cost that follows what changed."""

from array import array
from collections.abc import Iterable, Mapping

from msgspec import Struct

from dbt_fallout.artifacts.text import decode
from dbt_fallout.cache.store import Cache
from dbt_fallout.domain.digest import digest
from dbt_fallout.domain.tree import Tree
from dbt_fallout.templating.text import words

_WORTH_SAVING = 12
_BATCH = 2000


class _Stored(Struct, array_like=True):
    """Versions of files, numbered in the order seen, and for each word the numbers that hold it."""

    paths: list[str] = []
    blobs: list[str] = []
    jinja: list[str] = []
    postings: dict[str, bytes] = {}


def _scan(path: str, text: str) -> tuple[set[str], str]:
    """Its words, and a digest of the part that runs when dbt parses a node."""
    if path.lower().endswith((".yml", ".yaml")):
        return words.yaml_words(text), ""
    if path.endswith(".py"):
        return words.python_words(text), digest(text)
    return words.code_words(text), digest(words.running(text))


class WordIndex:
    """One for each package. It only grows, so that every revision can share it."""

    def __init__(self, cache: Cache, key: object) -> None:
        self._cache = cache
        self._key = key
        self._stored = cache.get("words", key, _Stored) or _Stored()
        self._known = set(zip(self._stored.paths, self._stored.blobs, strict=True))
        self._unsaved = 0
        self._latest: Mapping[str, str] = {}

    def cover(self, tree: Tree, paths: Iterable[str]) -> None:
        """Scans those of the files that it has not seen in this version."""
        files = self._latest = tree.files()
        known = self._known
        missing = [path for path in paths if (path, files[path]) not in known]
        added: dict[str, array[int]] = {}
        for start in range(0, len(missing), _BATCH):
            for path, data in tree.read_many(missing[start : start + _BATCH]).items():
                number = len(self._stored.paths)
                self._stored.paths.append(path)
                self._stored.blobs.append(files[path])
                known.add((path, files[path]))
                found, jinja = _scan(path, decode(data))
                self._stored.jinja.append(jinja)
                for word in found:
                    if word not in added:
                        added[word] = array("I")
                    added[word].append(number)
        postings = self._stored.postings
        for word, numbers in added.items():
            postings[word] = postings.get(word, b"") + numbers.tobytes()
        self._unsaved += len(missing)

    def holding(self, word: str, files: Mapping[str, str]) -> list[str]:
        """The paths, among these covered files, that hold the word."""
        if (numbers := self._stored.postings.get(word)) is None:
            return []
        paths, blobs = self._stored.paths, self._stored.blobs
        return [paths[at] for at in array("I", numbers) if files.get(paths[at]) == blobs[at]]

    def jinja_digest(self, files: Mapping[str, str]) -> str:
        """Of these covered files. An edit of SQL alone does not move it."""
        versions = zip(self._stored.paths, self._stored.blobs, self._stored.jinja, strict=True)
        return digest(
            sorted((path, its) for path, blob, its in versions if files.get(path) == blob)
        )

    def save(self) -> None:
        """A few files are quicker to scan again than the index is to write."""
        if self._unsaved >= _WORTH_SAVING:
            mostly_stale = len(self._known) > 3 * len(self._latest) + 1000
            self._cache.put("words", self._key, _Stored() if mostly_stale else self._stored)
            self._unsaved = 0
