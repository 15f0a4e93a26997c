"""Reads git. The only package that runs it."""
