"""What a model relies on, and why it gave a row its class, in words that a person can read."""
