"""Released names and file formats that today's code no longer uses.

Only asking for one of them comes here: see ARCHITECTURE.md.
"""
