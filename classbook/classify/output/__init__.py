"""Results as tables, words and a PDF."""
