"""Marking submissions."""
