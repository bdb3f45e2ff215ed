"""Figures and PDFs, made from plain results."""
