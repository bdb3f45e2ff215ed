"""Running students' code under limits, where it can reach nothing else."""
