"""The one exception that users are meant to see."""


class MemfoamError(Exception):
    """A fault that the user can put right. Its message is one line: the cause, then the cure."""
