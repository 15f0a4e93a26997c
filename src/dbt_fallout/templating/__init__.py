"""Renders dbt's Jinja offline. The only package that knows Jinja."""
