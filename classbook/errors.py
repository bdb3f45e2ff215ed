"""The error that the command line shows as one line, with no traceback."""


class InputError(ValueError):
    """A mistake in a user's file or arguments. The message names the cause, and any remedy."""
