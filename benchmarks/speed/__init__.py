"""Whole-process times and memory, beside other tools."""
