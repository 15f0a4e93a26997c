"""Reads SQL. The only package that knows sqlglot."""
