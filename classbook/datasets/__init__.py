"""The course's data: the challenge, 20 Newsgroups, and their stand-ins."""
