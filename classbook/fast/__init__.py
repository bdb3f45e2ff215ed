"""Compiled trees for large tables."""
