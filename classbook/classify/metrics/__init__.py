"""Measuring predictions against known classes, on rows that were held out."""
