"""YAML as plain data with line numbers, within bounds of depth and size."""

import re
from typing import Any

from dbt_fallout.artifacts.loose import LINE, dicts
from dbt_fallout.domain.errors import FalloutError

MAX_DEPTH = 100
MAX_ALIASED_VALUES = 5_000_000

_WORDS: dict[str, bool | None] = {
    spelling: value
    for value, words in ((True, "true yes on"), (False, "false no off"), (None, "null ~"))
    for word in words.split()
    for spelling in (word, word.upper(), word.title())
} | {"": None}
_INTEGER = re.compile(r"[-+]?(?:0|[1-9][0-9]{0,17})")
_FLOAT = re.compile(r"[-+]?[0-9]{1,18}\.[0-9]+")
_ANCHOR = re.compile(r"&([\w-]+)")
_TOP_LINE = re.compile(r"\n(?=[^\s#-])")
_SECTION = re.compile(r"(\w+):[ \t]*(?:#.*)?\n(?:[ \t]*(?:#.*)?\n)*( *)-\s")


class YamlError(FalloutError):
    def __init__(self, path: str, line: int | None, problem: str) -> None:
        where = f"{path}:{line}" if line else path
        super().__init__(f"{where} is not valid YAML: {problem}.", "Mend the file.")
        self.line = line
        self.problem = problem


class _Open:
    """A mapping or list whose end has not come yet."""

    __slots__ = ("anchor", "height", "key", "start", "value")

    def __init__(self, value: Any, anchor: str | None, start: int) -> None:
        self.value = value
        self.anchor = anchor
        self.start = start
        self.height = 1
        self.key: str | int | None = None

    def add(self, item: Any) -> None:
        if type(self.value) is list:
            self.value.append(item)
        elif self.key is None:
            self.key = item if type(item) in (str, int) else "?"
        else:
            key, self.key = self.key, None
            if key != "<<":
                self.value[key] = item
                return
            for merged in dicts(item):
                for name, value in merged.items():
                    self.value.setdefault(name, value)


def load(text: str, path: str, first_line: int = 1) -> Any:
    """The document. Each mapping has its line under `LINE`.

    Keys are strings, except whole numbers within the value of a var, which templates look up.
    """
    import yaml

    parser = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    try:
        return _build(parser(text), path, first_line)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + first_line if error.problem_mark else None
        at = error.problem_mark.line if error.problem_mark else 0
        has_tab = re.match(r" *\t", "".join(text.split("\n")[at : at + 1]))
        problem = "it is indented with a tab, and YAML allows only spaces" if has_tab else None
        raise YamlError(path, line, problem or error.problem or "it cannot be read") from None
    except (yaml.YAMLError, UnicodeError) as error:
        raise YamlError(path, None, str(error).splitlines()[0]) from None


def _build(parser: Any, path: str, first_line: int) -> Any:
    # Built from events, because libyaml's composer recurses in C and so crashes on deep nesting.
    from yaml import events

    top = root = _Open([], None, 0)
    stack = [root]
    anchors: dict[str, tuple[Any, int, int]] = {}
    count = aliased = 0
    while (kind := type(event := parser.get_event())) is not events.StreamEndEvent:
        count += 1
        if kind is events.ScalarEvent:
            is_key = top.key is None and type(top.value) is dict
            value = event.value if is_key or not event.implicit[0] else _scalar(event.value)
            if is_key and len(stack) > 3 and stack[1].key == "vars" and event.implicit[0]:
                value = int(value) if _INTEGER.fullmatch(value) else value
            if event.anchor:
                anchors[event.anchor] = (value, 1, 0)
            top.add(value)
        elif kind is events.MappingStartEvent or kind is events.SequenceStartEvent:
            line = event.start_mark.line + first_line
            if len(stack) > MAX_DEPTH:
                raise YamlError(path, line, f"it nests more than {MAX_DEPTH} levels deep")
            top = _Open(
                {LINE: line} if kind is events.MappingStartEvent else [], event.anchor, count
            )
            stack.append(top)
        elif kind is events.MappingEndEvent or kind is events.SequenceEndEvent:
            done, top = stack.pop(), stack[-1]
            if done.anchor:
                anchors[done.anchor] = (done.value, count - done.start, done.height)
            top.height = max(top.height, done.height + 1)
            top.add(done.value)
        elif kind is events.AliasEvent:
            line = event.start_mark.line + first_line
            if event.anchor not in anchors:
                raise YamlError(path, line, f"the alias *{event.anchor} has no anchor")
            value, size, height = anchors[event.anchor]
            count, aliased = count + size, aliased + size
            if aliased > MAX_ALIASED_VALUES or len(stack) + height > MAX_DEPTH:
                raise YamlError(path, line, "its aliases expand beyond any sensible size")
            top.height = max(top.height, height + 1)
            top.add(value)
    documents = [document for document in root.value if document is not None]
    if len(documents) > 1:
        raise YamlError(path, None, "it holds more than one document")
    return documents[0] if documents else None


def _scalar(text: str) -> Any:
    if text in _WORDS:
        return _WORDS[text]
    if text[0] in "0123456789+-":
        if _INTEGER.fullmatch(text):
            return int(text)
        if _FLOAT.fullmatch(text):
            return float(text)
    return text


def has_alias(text: str) -> bool:
    """Whether it may use an anchor, which ties its pieces together."""
    return any(f"*{anchor}" in text for anchor in set(_ANCHOR.findall(text)[:1000]))


def split(text: str) -> list[tuple[str, int, str]]:
    """Cuts a file into `(section, first line, text)`, one for each item of its top-level lists.

    A large file can then be parsed an item at a time. What is no such list has the section "".
    A piece that does not parse alone needs the whole file.
    """
    pieces = []
    line = 1
    for block in _TOP_LINE.split(text):
        header = _SECTION.match(block)
        if header:
            start = header.start(2)
            line += block.count("\n", 0, start)
            items = re.split(rf"\n(?={header[2]}-\s)", block[start:])
        else:
            items = [block]
        for item in items:
            pieces.append((header[1] if header else "", line, item + "\n"))
            line += item.count("\n") + 1
    return pieces
