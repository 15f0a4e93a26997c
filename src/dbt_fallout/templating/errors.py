"""Why a template could not be rendered."""

from typing import Literal

Cause = Literal["error", "refused", "var", "warehouse", "columns", "limit"]


class RenderError(Exception):
    """The Jinja is wrong, or uses something that is not there."""

    cause: Cause = "error"

    def __init__(self, detail: str, line: int | None = None) -> None:
        super().__init__(detail)
        self.detail = detail
        self.line = line


class RefusedError(RenderError):
    """The template itself raised an error: dbt would not build it in this environment either."""

    cause = "refused"


class UnsetVarError(RenderError):
    cause = "var"


class NeedsWarehouseError(RenderError):
    cause = "warehouse"


class UnknownColumnsError(RenderError):
    cause = "columns"


class LimitError(RenderError):
    cause = "limit"
