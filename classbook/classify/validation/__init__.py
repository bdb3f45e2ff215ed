"""What counts as a new case: the cases, the folds, and the findings that explain them."""
