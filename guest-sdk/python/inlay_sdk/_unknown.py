"""The exception for an unknown whose value was asked for."""


class Unknown(BaseException):
    """What was asked for is not known until the update. It leaves a plain rule undecided.

    It is no `Exception`, so that `except Exception` does not take it for a mistake.
    """

    is_met = False
    """Whether one has been raised in this call."""

    def __init__(self) -> None:
        super().__init__("it needs a value that is unknown. Outside a plain rule, compute with `map`")
        Unknown.is_met = True
