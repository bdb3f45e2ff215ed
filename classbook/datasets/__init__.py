"""Data with labels: the challenge, 20 Newsgroups, their stand-ins, and any table or folder."""
