"""Column-level change impact for dbt, at commit time.

dbt imports this module on every command, so it must stay free of imports.
"""

__version__ = "0.1.0"
