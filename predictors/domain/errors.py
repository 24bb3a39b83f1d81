"""The one exception for faults that the user can mend."""


class InputError(Exception):
    """Bad input. Its text names the file, the line where there is one, and the cause.

    `asks` names the option that would settle it, such as `sheet`, so that a form can ask for just that.
    """

    http_status = 400

    def __init__(self, cause: str, *, file: str | None = None, line: int | None = None, asks: str = "") -> None:
        super().__init__(cause)
        self.cause = cause
        self.file = file
        self.line = line
        self.asks = asks

    def __str__(self) -> str:
        place = ", ".join(part for part in (self.file, self.line and f"line {self.line}") if part)
        return f"{place}: {self.cause}" if place else self.cause


class NotFound(InputError):
    """There is no such thing, or there was none at the moment asked about."""

    http_status = 404
