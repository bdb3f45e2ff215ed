"""Fitted models as plain arrays, scored with no help from the library that fitted them."""

# Importing a step's module is what lets `unpack` find it by name.
from classbook.search.arrays import trees  # noqa: F401
