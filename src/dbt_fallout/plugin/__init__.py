"""The dbt plugin behind the package's macros."""
