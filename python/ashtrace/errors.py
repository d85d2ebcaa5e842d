"""What the functions raise, beside Python's own TypeError, OSError and MemoryError."""


class Error(Exception):
    """A run failed."""


class UsageError(Error, ValueError):
    """An option is malformed, out of range or at odds with another."""


class InputError(Error, ValueError):
    """The data can't be used as it is. The message gives the cause, and never a person's row."""


class MissingFileError(InputError, FileNotFoundError):
    """An input file doesn't exist."""
