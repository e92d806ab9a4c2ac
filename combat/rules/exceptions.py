from combat.exceptions import UserError


class IllegalCommandError(UserError):
    """The rules do not allow the command, or one of its field values."""
