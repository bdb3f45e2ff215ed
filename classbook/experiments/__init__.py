"""The assignments' experiments: data in, plain results out."""
