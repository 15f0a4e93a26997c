"""Reads dbt's files: manifests, catalogs, project and property YAML, seeds."""
