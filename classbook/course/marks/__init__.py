"""What an instructor gets from grading: the gradebook, feedback and the class report."""
