"""An assignment: its source folder, skeletons, key and rubric."""
