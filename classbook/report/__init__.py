"""Plots and PDF compiling. Nothing here knows a product."""
