"""The course kit: the handout, the graded checks, and the grader."""
