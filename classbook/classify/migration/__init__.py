"""Reading a format-1 `best` model, which held live objects, as today's plain arrays.

Only this package knows a library's private layout: that of the files that format 1 wrote.
"""
