"""One dbt project at one revision: its nodes and their lazily built lineage."""
