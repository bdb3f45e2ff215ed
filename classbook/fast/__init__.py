"""Tuned twins of the textbook learners, and the compiled trees."""
