"""Errors that are the user's to mend. Anything else that escapes is a bug."""


class FalloutError(Exception):
    """The command cannot run: one cause, and what to do about it."""

    def __init__(self, cause: str, remedy: str = "") -> None:
        super().__init__(cause, remedy)
        self.cause = cause
        self.remedy = remedy

    def __str__(self) -> str:
        return f"{self.cause}\n{self.remedy}" if self.remedy else self.cause


class NotFoundError(FalloutError):
    """A model or column that the user named does not exist."""


def not_found(what: str, name: str, known: "list[str] | tuple[str, ...]") -> NotFoundError:
    """An error that offers the nearest of the `known` names."""
    import difflib

    near = difflib.get_close_matches(name, sorted(set(known)), n=3, cutoff=0.5)
    return NotFoundError(
        f"There is no {what} named {name!r}.", f"Did you mean {', '.join(near)}?" if near else ""
    )
