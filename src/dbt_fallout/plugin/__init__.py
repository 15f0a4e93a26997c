"""The dbt plugin behind the package's macros. dbt loads this module on every command."""

import sys


def plugins() -> list[type]:
    """The plugin under `dbt run-operation`, and nothing under any other command."""
    if not is_operation():
        return []
    from dbt_fallout.plugin.dbt_plugin import FalloutPlugin

    return [FalloutPlugin]


def is_operation() -> bool:
    flags = sys.modules.get("dbt.flags")
    return flags is not None and getattr(flags.get_flags(), "WHICH", None) == "run-operation"
