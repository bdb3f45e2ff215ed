"""The files that `grade` writes. Each is a view of the results in the store."""
