class UserError(Exception):
    """Base class of errors whose message is shown to the user."""
