"""The search on text: grams, the features made of them, the members, and how they are mixed."""
