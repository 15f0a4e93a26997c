"""Column-level change impact for dbt, at commit time.

dbt imports this module on every command, so it must stay free of imports.
"""

__version__ = "0.1.0"


def __getattr__(name: str) -> list[type]:
    """Gives dbt the `plugins` attribute that it looks for in each module named `dbt_*`."""
    if name != "plugins":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    try:
        # By name: every module imports this one, and none of them depends on the plugin.
        from importlib import import_module

        found: list[type] = import_module("dbt_fallout.plugin").plugins()
    except Exception:  # noqa: BLE001 - dbt's plugin interface is experimental; never fail dbt
        return []
    return found
