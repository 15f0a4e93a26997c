"""Bounds on the time and memory that one rendering may take."""

import re
import signal
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from typing import Any, TypeVar

from dbt_fallout.templating.facts.errors import LimitError

T = TypeVar("T")

MAX_SECONDS = 10.0
MAX_STEPS = 1_000_000
MAX_SIZE = 16_000_000
"""Characters of one string, or items of one list."""
MAX_TOTAL_SIZE = 30 * MAX_SIZE
MAX_INTEGER_BITS = 100_000

_SIZED = (str, list, tuple, dict, set, bytes)
_NESTING = (list, tuple, dict)
_WIDTH = re.compile(r"[%:][^%{}\s]{0,4}?\d{8,}")


class Budget:
    """Time is this thread's CPU time, so that a busy machine does not change an answer."""

    def __init__(self) -> None:
        self._deadline = time.thread_time() + MAX_SECONDS
        self.steps = 0
        self._size = self._pauses = 0

    def step(self) -> None:
        self.steps += 1
        if self.steps > MAX_STEPS:
            raise LimitError(f"its Jinja takes more than {MAX_STEPS:,} steps")
        if not self.steps % 16 and time.thread_time() > self._deadline:
            raise _too_slow()

    @property
    def is_spent(self) -> bool:
        return not self._pauses and time.thread_time() > self._deadline

    def made(self, value: T) -> T:
        if isinstance(value, _SIZED):
            self._size += len(value)
            if self._size > MAX_SIZE:
                expect_size(max(len(value), self._size * MAX_SIZE // MAX_TOTAL_SIZE))
        elif isinstance(value, int) and value.bit_length() > MAX_INTEGER_BITS:
            raise LimitError("its Jinja computes a huge number")
        return value

    def counted(self, items: Iterable[T]) -> Iterator[T]:
        for item in items:
            self.step()
            yield item

    @contextmanager
    def paused(self) -> Iterator[None]:
        """For time that goes on other models."""
        start = time.thread_time()
        self._pauses += 1
        try:
            yield
        finally:
            self._pauses -= 1
            self._deadline += time.thread_time() - start


BUDGET: ContextVar[Budget] = ContextVar("budget")


@contextmanager
def budgeted() -> Iterator[Budget]:
    is_outermost = BUDGET.get(None) is None
    token = BUDGET.set(Budget())
    try:
        with _watched() if is_outermost else nullcontext():
            yield BUDGET.get()
    finally:
        BUDGET.reset(token)


def _too_slow() -> LimitError:
    return LimitError(f"its Jinja takes more than {MAX_SECONDS:g} seconds")


def expect_size(size: int) -> None:
    if size > MAX_SIZE:
        raise LimitError("its Jinja builds too much text")


def expect_operation(operator: str, left: Any, right: Any) -> None:
    """Refuses an operation whose result would be too large, before it is carried out."""
    if operator == "*":
        for items, count in ((left, right), (right, left)):
            if isinstance(items, _SIZED) and isinstance(count, int):
                expect_size(len(items) * count)
    elif operator == "**" and isinstance(left, int) and isinstance(right, int):
        if (left.bit_length() - 1) * right > MAX_INTEGER_BITS:
            raise LimitError("its Jinja computes a huge number")
    elif operator == "%" and isinstance(left, str):
        expect_call("format", left, (right,))


def expect_call(name: str, subject: Any, args: tuple[Any, ...]) -> None:
    """The same for a method of a string, or the filter of that name."""
    printable((subject, args))
    if name == "format":
        expect_size(MAX_SIZE + 1 if _WIDTH.search(str(subject)) else 0)
    elif name == "replace" and len(args) > 1:
        expect_size(str(subject).count(str(args[0])) * len(str(args[1])))
    elif name == "join" and args:
        items, glue = (args[0], subject) if isinstance(subject, str) else (subject, args[0])
        if isinstance(items, _SIZED):
            texts = sum(len(item) for item in items if isinstance(item, str))
            expect_size(texts + len(items) * len(str(glue)))
    elif args and isinstance(args[0], int):
        expect_size(args[0] * (str(subject).count("\n") + 1 if name == "indent" else 1))


GROWING = frozenset(
    {"format", "replace", "join", "center", "ljust", "rjust", "zfill", "indent", "expandtabs"}
    | {"batch", "slice"}
)


def printable(value: T) -> T:
    """Refuses a list or dictionary whose text would be too long, before it is made.

    A list that holds another twice, sixty deep, takes no memory until it is printed or compared.
    """
    if isinstance(value, _NESTING):
        _printed_size(value, {})
    return value


def _printed_size(nest: Any, sizes: dict[int, int]) -> int:
    if id(nest) not in sizes:
        sizes[id(nest)], size = 0, 2
        for item in (*dict.keys(nest), *dict.values(nest)) if isinstance(nest, dict) else nest:
            if isinstance(item, str):
                size += len(item) + 2
            else:
                size += _printed_size(item, sizes) if isinstance(item, _NESTING) else 3
        sizes[id(nest)] = size
        expect_size(size)
    return sizes[id(nest)]


@contextmanager
def _watched() -> Iterator[None]:
    """Stops what takes time and no steps, such as a regular expression, where there are timers."""
    if not hasattr(signal, "setitimer") or threading.current_thread() != threading.main_thread():
        yield
        return

    def look(*_: object) -> None:
        budget = BUDGET.get(None)
        if budget and budget.is_spent:
            raise _too_slow()

    previous = signal.signal(signal.SIGVTALRM, look)
    signal.setitimer(signal.ITIMER_VIRTUAL, MAX_SECONDS, MAX_SECONDS / 10)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous or signal.SIG_DFL)
