"""Checks predictions against execution. Only `prediction` touches the product, by its commands."""
