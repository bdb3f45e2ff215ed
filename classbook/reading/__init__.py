"""A file or DataFrame, read into typed columns. Nothing here knows classes, learners or drift."""
